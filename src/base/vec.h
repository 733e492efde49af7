/** Growing arrays. A zeroed one is empty; growth moves the elements. */
#pragma once

#include "base/compiler.h"

#define TML_VEC(type)                   \
	struct {                        \
		type *data;             \
		size_t count, capacity; \
	}

/** Makes room for @p total elements in all. False if memory is short. */
#define tml_vec_reserve(vec, total)    \
	((total) <= (vec)->capacity || \
	 tml_vec_grow(&(vec)->data, &(vec)->capacity, (total), sizeof(*(vec)->data)))

/** Appends the value, which may be a compound literal. False if memory is short. */
#define tml_vec_push(vec, ...)                     \
	(tml_vec_reserve(vec, (vec)->count + 1) && \
	 ((vec)->data[(vec)->count++] = __VA_ARGS__, true))

/** Appends zeroed elements until there is one at @p index. False if memory is short. */
#define tml_vec_cover(vec, index)              \
	(tml_likely((index) < (vec)->count) || \
	 tml_vec_extend(vec, (size_t)(index) + 1, sizeof(*(vec)->data)))

/** Loops with @p item pointing at each element. */
#define tml_vec_each(item, vec)                              \
	for (__typeof__ (&*(vec)->data)(item) = (vec)->data; \
	     (item) && (item) < (vec)->data + (vec)->count; (item)++)

#define tml_vec_sort(vec, compare)                                                          \
	((vec)->count > 1 ? qsort((vec)->data, (vec)->count, sizeof(*(vec)->data), compare) \
			  : (void)0)

/** Frees any vector and leaves it empty. It also serves as a guard: TML_AUTO(tml_vec_deinit). */
void tml_vec_deinit(void *vec);

bool tml_vec_grow(void *data_variable, size_t *capacity, size_t total, size_t element_size);
bool tml_vec_extend(void *vec, size_t count, size_t element_size);
