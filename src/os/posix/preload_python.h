/* The preloaded library's part in a Python process. */
#pragma once

/* Call before main(). `library` is this library's path. It does nothing in any other program. */
void watch_python(const char *library, char *const *arguments);
