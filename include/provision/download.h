/* Downloads one archive with curl, which also knows the user's proxies and certificates. */
#pragma once

#include "provision/archive_table.h"

/* The address of NVIDIA's archives or of the user's mirror. It may hold a password. */
const char *mirror_address(const Settings *settings);

/* Puts the archive in the directory under its own name, and verifies its hash. It continues from
 * what an earlier run left there. Returns an error, or no text. */
Message download_archive(const char *curl, const char *mirror, const Archive *archive,
                         const char *directory);
