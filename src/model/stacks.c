#include "model/stacks.h"

static uint32_t checked(struct tml_stacks *stacks, uint32_t id)
{
	stacks->failed |= !id;
	return id;
}

uint32_t tml_stacks_add_name(struct tml_stacks *stacks, struct tml_text text)
{
	return text.size ? checked(stacks, tml_intern_add(&stacks->names, text)) : 0;
}

uint32_t tml_stacks_add_function(struct tml_stacks *stacks, struct tml_function function)
{
	return checked(stacks, tml_intern_add(&stacks->functions, TML_BYTES_OF(function)));
}

uint32_t tml_stacks_add_frame(struct tml_stacks *stacks, struct tml_frame frame)
{
	return checked(stacks, tml_intern_add(&stacks->frames, TML_BYTES_OF(frame)));
}

uint32_t tml_stacks_add_named_frame(struct tml_stacks *stacks, struct tml_text name)
{
	struct tml_function function = { .name = tml_stacks_add_name(stacks, name) };
	struct tml_frame frame = { .function = tml_stacks_add_function(stacks, function) };
	return tml_stacks_add_frame(stacks, frame);
}

uint32_t tml_stacks_add_new(struct tml_stacks *stacks, uint32_t caller, uint32_t frame)
{
	size_t id = stacks->nodes.count + 1;
	bool is_added = id < UINT32_MAX &&
			tml_vec_push(&stacks->nodes, (struct tml_stack){ caller, frame }) &&
			tml_map_set(&stacks->callees, (uint64_t)caller << 32 | frame, id);
	return checked(stacks, is_added ? (uint32_t)id : 0);
}

void tml_stacks_deinit(struct tml_stacks *stacks)
{
	tml_intern_deinit(&stacks->names);
	tml_intern_deinit(&stacks->functions);
	tml_intern_deinit(&stacks->frames);
	tml_vec_deinit(&stacks->nodes);
	tml_map_deinit(&stacks->callees);
}
