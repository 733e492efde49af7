/** Errors. A function that can fail returns NULL, or an error that the caller owns. */
#ifndef TRACEMILL_ERROR_H
#define TRACEMILL_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

#define TML_API __attribute__((visibility("default")))

enum tml_error_code {
	TML_ERROR_NOMEM = 1,
	TML_ERROR_OS,	     /**< A system call failed. */
	TML_ERROR_FORMAT,    /**< The input is of no kind that we read, or exceeds a limit. */
	TML_ERROR_DAMAGED,   /**< The input is truncated or corrupt. */
	TML_ERROR_MISSING,   /**< The input lacks what the question needs. */
	TML_ERROR_QUERY,     /**< The question is well formed, but cannot be answered. */
	TML_ERROR_USAGE,     /**< The question is malformed. */
	TML_ERROR_CANCELLED, /**< The caller asked to stop, or the output's reader has gone. */
};

struct tml_error;

TML_API enum tml_error_code tml_error_code(const struct tml_error *err);

/**
 * Returns the file, the place, the cause and the remedy. It may quote bytes of the input, so escape
 * it for wherever it is shown. It lives as long as @p err.
 */
TML_API const char *tml_error_message(const struct tml_error *err);

/** Accepts NULL. */
TML_API void tml_error_destroy(struct tml_error *err);

#ifdef __cplusplus
}
#endif

#endif
