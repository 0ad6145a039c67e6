/* Reads the objects and archives that a link takes in. */
#pragma once

#include "facts/facts.h"

/* The files that the link names, and those that its -l flags find, apart from the toolkit's. */
Strings link_input_paths(const Question *question);
/* Finds which toolkit compiled each object, and which CUDA functions it calls. */
LinkFiles find_link_files(const Question *question);
/* Finds the relocatable device code. */
LinkUnits find_link_units(const Question *question);
