/* A kernel as its source declares it, recovered from its symbol. */
#pragma once

#include "objfile/device_code.h"
#include "settings/launch.h"

typedef struct {
    const char *symbol;
    const char *name;   /* "image::scale<float>" */
    bool has_types;     /* false for extern "C" */
    Strings parameters; /* "float const*", "int" */
} Signature;

Signature signature_of(const char *symbol);

/* "add(int const*, int)". */
const char *signature_text(Signature signature);

/* Namespaces, template arguments and parameters may each be left out. */
bool signature_is_named(Signature signature, const char *wanted);

/* Why the arguments do not match a kernel whose parameters have these sizes, or NULL. */
const char *signature_mismatch(Signature signature, Sizes sizes, Arguments arguments);

/* The C++ name that a symbol stands for, or NULL if it is not mangled. */
const char *demangle(const char *symbol);
