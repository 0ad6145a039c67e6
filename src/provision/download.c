#include "provision/download.h"

#include "base/secrets.h"
#include "machine/probe.h"
#include "os/console.h"
#include "os/search.h"
#include "os/system.h"

#include <inttypes.h>
#include <sha2.h>

enum {
    TRY_LIMIT = 10,
    CURL_CANNOT_RESUME = 33,
    CURL_TOO_LARGE = 63,
};

const char *mirror_address(const Settings *settings) {
    const char *mirror = settings->values[SETTING_DOWNLOAD_MIRROR].text;
    return *mirror ? mirror : "https://developer.download.nvidia.com/compute/cuda/redist";
}

/* "" if the file cannot be read. */
static const char *sha256_of(const char *path) {
    OsFile *file = os_open(path);
    if (!file)
        return "";
    SHA2_CTX context;
    SHA256Init(&context);
    uint8_t bytes[65536];
    bool is_read = true;
    for (uint64_t at = 0; is_read && at < os_size(file); at += sizeof bytes) {
        size_t size =
            os_size(file) - at < sizeof bytes ? (size_t)(os_size(file) - at) : sizeof bytes;
        os_stop_if_interrupted();
        is_read = os_read_at(file, at, bytes, size);
        SHA256Update(&context, bytes, size);
    }
    os_close(file);
    SHA256Final(bytes, &context);
    Buffer digits = {0};
    for (size_t i = 0; is_read && i < SHA256_DIGEST_LENGTH; i++)
        buffer_add_text(&digits, text_format("%02x", bytes[i]));
    return buffer_text(digits);
}

/* curl starts in the directory, so that it needs no path that a code page may lack. It gives up on
 * a transfer that has stalled for a minute. */
static Outcome run_curl(const char *curl, const char *url, const Archive *archive,
                        const char *directory) {
    bool shows_progress = os_errors_go_to_terminal();
    Outcome outcome = os_run((Command){
        STRINGS(curl, shows_progress ? "--progress-bar" : "--silent", "--show-error", "--fail",
                "--location", "--globoff", "--connect-timeout", "30", "--speed-time", "60",
                "--max-filesize", text_format("%" PRIu64, archive->bytes), "--continue-at", "-",
                "--output", os_path_name(archive->path), "--url", url),
        .kind = shows_progress ? CHILD_JOB : CHILD_PROBE, .directory = directory,
        .is_aside = shows_progress});
    os_stop_if_interrupted();
    return outcome;
}

static Message failed(const char *url, Outcome outcome) {
    return message_error(
        NVS_DOWNLOAD_FAILED,
        text_format("curl could not download %s: %s", without_secrets(STRINGS(url)).items[0],
                    summarize_error(outcome)),
        "check the network, the proxy variables, download.mirror and the free space, and "
        "run it again, which continues the download");
}

static Message wrong_hash(const Archive *archive) {
    return message_error(
        NVS_WRONG_HASH,
        text_format("%s is not the file with the SHA-256 %s, so it was removed",
                    os_path_name(archive->path), archive->sha256),
        "check that no proxy changes downloads. A mirror whose archives are not NVIDIA's "
        "needs its own download.table");
}

Message download_archive(const char *curl, const char *mirror, const Archive *archive,
                         const char *directory) {
    const char *url =
        text_format("%s%s%s", mirror, text_ends_with(mirror, "/") ? "" : "/", archive->path);
    const char *path = os_path_join(directory, os_path_name(archive->path));
    Message error = {0};
    for (int tries = 0; tries < TRY_LIMIT; tries++) {
        uint64_t before = file_size(path);
        Outcome outcome = before < archive->bytes ? run_curl(curl, url, archive, directory)
                                                  : (Outcome){.end = END_EXITED};
        int status = outcome.end == END_EXITED ? outcome.code : -1;
        bool is_whole = status == 0 || status == CURL_TOO_LARGE;
        if (is_whole && text_equal(sha256_of(path), archive->sha256))
            return (Message){0};
        error = is_whole ? wrong_hash(archive) : failed(url, outcome);
        /* The part that was there may be what is wrong, so one more try starts afresh. */
        bool must_restart = is_whole || status == CURL_CANNOT_RESUME;
        if (must_restart)
            os_remove_tree(path);
        if (must_restart ? before == 0 : file_size(path) <= before)
            break;
    }
    return error;
}
