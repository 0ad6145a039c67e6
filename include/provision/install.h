/* Carries out an install plan. Builds cannot see the new packages until a test build passes. */
#pragma once

#include "provision/inventory.h"
#include "provision/store.h"

/* Returns an error, or sets `proof` to the test build that passed. The store must be locked. */
Message install_planned(const Provisioner *provisioner, const Inventory *inventory,
                        const InstallPlan *install_plan, Store *store, TestBuild *proof);
