/** libtracemill: the header that includes the others. */
#ifndef TRACEMILL_TRACEMILL_H
#define TRACEMILL_TRACEMILL_H

#include <tracemill/arrow.h>
#include <tracemill/error.h>
#include <tracemill/events.h>
#include <tracemill/result.h>
#include <tracemill/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Returns the library's version, such as "0.1.0". */
TML_API const char *tml_version(void);

#ifdef __cplusplus
}
#endif

#endif
