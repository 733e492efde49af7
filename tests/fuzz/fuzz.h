#pragma once

#include <stddef.h>
#include <stdint.h>

/** libFuzzer's entry point. A target aborts if it finds a fault, and otherwise returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
