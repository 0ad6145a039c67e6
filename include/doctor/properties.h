/* A GPU's properties: those that NVIDIA's deviceQuery sample lists. No I/O. */
#pragma once

#include "base/arch.h"
#include "base/record.h"

enum {
    LAST_ATTRIBUTE_SHOWN = 97,
    PROPERTY_VALUE_LIMIT = 3,
};

typedef enum {
    UNIT_COUNT, /* or a count in each dimension */
    UNIT_BYTES,
    UNIT_KILOHERTZ,
    UNIT_FLAG,
    UNIT_COMPUTE_MODE,
    UNIT_PCI_ADDRESS,
} Unit;

typedef struct {
    const char *key;   /* in JSON */
    const char *label; /* on the screen */
    Unit unit;
    long long values[PROPERTY_VALUE_LIMIT];
    size_t count;
} Property;

typedef LIST_OF(Property) Properties;

/* Parses the output of child_list_properties(). Properties that the driver lacks are left out. */
Properties properties_of(Record answer, int ordinal, Arch arch);

/* "48 KiB", "1024x1024x64", "yes". */
const char *property_text(const Property *property);

/* Prints GPU.ATTRIBUTE=VALUE for each ordinal and attribute number, and GPU.memory=BYTES. */
void child_list_properties(void);

/* Prints path=PATH if the loader finds a library of this name that exports the function. */
void child_find_library(const char *name, const char *function);
