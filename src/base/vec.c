#include "base/vec.h"

bool tml_vec_grow(void *data_variable, size_t *capacity, size_t total, size_t element_size)
{
	size_t grown = TML_MAX(total, TML_MAX(2 * *capacity, 4));
	void *data;
	memcpy(&data, data_variable, sizeof(data));
	data = reallocarray(data, grown, element_size);
	if (!data)
		return false;
	memcpy(data_variable, &data, sizeof(data));
	*capacity = grown;
	return true;
}

void tml_vec_deinit(void *vec)
{
	TML_VEC(void) any;
	memcpy(&any, vec, sizeof(any));
	free(any.data);
	memset(vec, 0, sizeof(any));
}
