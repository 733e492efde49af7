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

bool tml_vec_extend(void *vec, size_t count, size_t element_size)
{
	TML_VEC(char) any;
	memcpy(&any, vec, sizeof(any));
	if (count > any.capacity && !tml_vec_grow(&any.data, &any.capacity, count, element_size))
		return false;
	memset(any.data + any.count * element_size, 0, (count - any.count) * element_size);
	any.count = count;
	memcpy(vec, &any, sizeof(any));
	return true;
}

void tml_vec_deinit(void *vec)
{
	TML_VEC(void) any;
	memcpy(&any, vec, sizeof(any));
	free(any.data);
	memset(vec, 0, sizeof(any));
}
