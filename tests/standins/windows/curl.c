/* A stand-in for `curl ... --output FILE --url URL`, which Wine lacks. */
#include <string.h>
#include <urlmon.h>

int main(int argc, char **argv) {
    if (argc < 5 || strcmp(argv[argc - 4], "--output") != 0 ||
        strncmp(argv[argc - 1], "http://127.0.0.1:", 17) != 0)
        return 2;
    return URLDownloadToFileA(NULL, argv[argc - 1], argv[argc - 3], 0, NULL) == S_OK ? 0 : 22;
}
