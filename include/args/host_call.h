/* What the command line of gcc, clang or a linker asks for. */
#pragma once

#include "os/files.h"

/* Replaces each @file with its words. The caller may remove such a file once we have ended. */
Strings with_response_files(Strings arguments);
/* The text of a response file that holds these words. */
const char *response_file_text(Strings words);

typedef struct {
    Strings sources;          /* C and C++; none if the call cannot be repeated */
    Strings objects;          /* those that the call leaves behind */
    const char *output;       /* of -o, or NULL */
    Strings dependency_files; /* those that -M or -MD may write */
    bool links;
    bool is_cxx; /* a source is C++, whichever driver gets it */
    bool writes_stdout;
    Strings listing_headers; /* the arguments that only print the headers which the sources read */
} HostCall;

HostCall host_call_of(Strings arguments);

/* The program or shared library that a linker writes, or NULL if it makes neither. */
const char *linker_output(Strings arguments);

/* The standard that the last -std or -ansi asks for, or NULL. */
const char *last_dialect(Strings arguments);
