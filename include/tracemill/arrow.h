/** Results through Apache Arrow's C stream interface. */
#ifndef TRACEMILL_ARROW_H
#define TRACEMILL_ARROW_H

#include <tracemill/result.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's specification fixes these definitions and their guards, so any header may have them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
	const char *format;
	const char *name;
	const char *metadata;
	int64_t flags;
	int64_t n_children;
	struct ArrowSchema **children;
	struct ArrowSchema *dictionary;
	void (*release)(struct ArrowSchema *);
	void *private_data;
};

struct ArrowArray {
	int64_t length;
	int64_t null_count;
	int64_t offset;
	int64_t n_buffers;
	int64_t n_children;
	const void **buffers;
	struct ArrowArray **children;
	struct ArrowArray *dictionary;
	void (*release)(struct ArrowArray *);
	void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
	int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
	int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
	const char *(*get_last_error)(struct ArrowArrayStream *);
	void (*release)(struct ArrowArrayStream *);
	void *private_data;
};
#endif

/**
 * Turns an unread @p result into a stream of batches, and takes it over even on failure.
 *
 * A column is int64, uint64, double or large_utf8. If its cells vary, all rows are read first, to
 * find the type that holds them exactly; failing that, it is text. Its metadata has `type`, and
 * where they apply `unit`, `description` and `key`. Schemas and batches may outlive the stream.
 *
 * The stream fails with ENOMEM, EIO (TML_ERROR_OS), ENOTSUP (_FORMAT), EBADMSG (_DAMAGED),
 * ENODATA (_MISSING), EDOM (_QUERY), EINVAL (_USAGE) or ECANCELED.
 * @param[out] ret Set only on success. Release it with its own `release`.
 * @return TML_ERROR_USAGE if a row has been read.
 */
TML_API struct tml_error *tml_result_to_arrow(struct tml_result *result,
					      struct ArrowArrayStream *ret);

#ifdef __cplusplus
}
#endif

#endif
