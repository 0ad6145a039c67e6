/* The values for the placeholders in the templates of conf/init/. */
#pragma once

#include "build/setup.h"
#include "init/template.h"

/* NVCC_SAFE, which is the path of this executable, SETTINGS and NVCC_OPTIONS. */
Placeholders program_placeholders(void);

/* These add the choices of an ordinary compile, or return the errors that prevent that. */
Messages toolkit_placeholders(const Toolkit *toolkit, Placeholders *placeholders);
Messages choice_placeholders(const Setup *setup, Placeholders *placeholders);
