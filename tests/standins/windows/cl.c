/* A cl.exe for the real nvcc.exe to call. It runs the clang-cl inside the zig.exe that STANDIN_ZIG
 * names, as MSVC 19.39. clang would drop nvcc's fatbin, which only static data refers to. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define CLANG_CL                                                                                   \
    L"clang --driver-mode=cl -fms-compatibility-version=19.39 -U__clang__ -w "                     \
    L"-Xclang -femit-all-decls"

/* cl.exe reads a response file in the ANSI code page. clang needs it in UTF-8. Returns its text. */
static const wchar_t *convert_response_file(const char *path) {
    static char bytes[1 << 20];
    static wchar_t text[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file)
        return L"";
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    int length = MultiByteToWideChar(CP_ACP, 0, bytes, (int)size, text, ARRAYSIZE(text));
    size = (size_t)WideCharToMultiByte(CP_UTF8, 0, text, length, bytes, sizeof bytes, NULL, NULL);
    file = fopen(path, "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
    return text;
}

int main(int argc, char **argv) {
    const wchar_t *flags =
        argc > 1 && argv[1][0] == '@' ? convert_response_file(argv[1] + 1) : GetCommandLineW();
    /* Nothing can be linked without MSVC's libraries. */
    if (getenv("STANDIN_SKIPS_LINK") && wcsstr(GetCommandLineW(), L" -Fe"))
        return 0;
    int is_traditional = !wcsstr(flags, L"Zc:preprocessor");
    static wchar_t line[1 << 15];
    const wchar_t *own = GetCommandLineW();
    const wchar_t *arguments = *own == '"' ? wcschr(own + 1, '"') + 1 : own + wcscspn(own, L" ");
    _snwprintf(line, ARRAYSIZE(line) - 1, L"\"%ls\" %ls -D_MSVC_TRADITIONAL=%d %ls",
               _wgetenv(L"STANDIN_ZIG"), CLANG_CL, is_traditional, arguments);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    DWORD status = 1;
    if (CreateProcessW(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &status);
    }
    return (int)status;
}
