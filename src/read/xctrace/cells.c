#include "read/xctrace/cells.h"

#include <inttypes.h>
#include <stdio.h>

#include "read/xctrace/labels.h"
#include "read/xctrace/names.h"

/** The most frequent come first. */
static const char *const tag_names[] = {
	[TML_XCTRACE_FRAME] = "frame",
	[TML_XCTRACE_SAMPLE_TIME] = "sample-time",
	[TML_XCTRACE_THREAD] = "thread",
	[TML_XCTRACE_PROCESS] = "process",
	[TML_XCTRACE_CORE] = "core",
	[TML_XCTRACE_THREAD_STATE] = "thread-state",
	[TML_XCTRACE_WEIGHT] = "weight",
	[TML_XCTRACE_BACKTRACE] = "backtrace",
	[TML_XCTRACE_TAGGED_BACKTRACE] = "tagged-backtrace",
	[TML_XCTRACE_CYCLE_WEIGHT] = "cycle-weight",
	[TML_XCTRACE_PMC_EVENT] = "pmc-event",
	[TML_XCTRACE_PMC_EVENTS] = "pmc-events",
	[TML_XCTRACE_TEXT_ADDRESSES] = "text-addresses",
	[TML_XCTRACE_BINARY] = "binary",
	[TML_XCTRACE_PATH] = "path",
	[TML_XCTRACE_SOURCE] = "source",
	[TML_XCTRACE_TID] = "tid",
	[TML_XCTRACE_PID] = "pid",
	[TML_XCTRACE_SENTINEL] = "sentinel",
};

static enum tml_xctrace_tag tag_of(const char *name)
{
	enum tml_xctrace_tag tag = TML_XCTRACE_FRAME;
	while (tag < TML_XCTRACE_OTHER &&
	       (*tag_names[tag] != *name || strcmp(tag_names[tag], name) != 0))
		tag++;
	return tag;
}

static bool is_backtrace(enum tml_xctrace_tag tag)
{
	return tag == TML_XCTRACE_BACKTRACE || tag == TML_XCTRACE_TAGGED_BACKTRACE;
}

/** On x86-64 and arm64 alike, the kernel has the upper half of the address space. */
static bool is_in_kernel(uint64_t address)
{
	return address >> 63;
}

/** The value of an attribute, or @p otherwise if it is absent or empty. */
static const char *attribute_or(const char **attributes, const char *name, const char *otherwise)
{
	const char *value = tml_xml_attribute(attributes, name);
	return value && *value ? value : otherwise;
}

/** What the attributes of an element that is no ref call it. */
static struct tml_text name_of(enum tml_xctrace_tag tag, const char **attributes)
{
	switch (tag) {
	case TML_XCTRACE_FRAME:
		return tml_text_of(attribute_or(attributes, "name",
						attribute_or(attributes, "addr", "[unknown]")));
	case TML_XCTRACE_BINARY:
		return tml_text_of(
			attribute_or(attributes, "path", attribute_or(attributes, "name", "")));
	case TML_XCTRACE_THREAD:
		return tml_xctrace_thread_name(attribute_or(attributes, "fmt", ""));
	case TML_XCTRACE_PROCESS:
		return tml_xctrace_process_name(attribute_or(attributes, "fmt", ""));
	case TML_XCTRACE_BACKTRACE:
	case TML_XCTRACE_TAGGED_BACKTRACE:
		return tml_xctrace_leaf_name(attribute_or(attributes, "fmt", ""));
	default:
		return (struct tml_text){ "", 0 };
	}
}

struct tml_error *tml_xctrace_cells_start(struct tml_xctrace_cells *cells,
					  const struct tml_xml *xml, const char *name,
					  const char **attributes)
{
	const char *ref = tml_xml_attribute(attributes, "ref");
	const char *id = ref ? ref : tml_xml_attribute(attributes, "id");
	struct tml_xctrace_element *element = &cells->open[cells->depth++];
	*element = (struct tml_xctrace_element){ .tag = tag_of(name),
						 .has_id = id && !ref,
						 .is_ref = ref,
						 .first_frame = cells->frames.count,
						 .pid = TML_NO_ID,
						 .tid = TML_NO_ID };
	element->is_spoilt = id && !tml_xml_number(id, &element->id);
	if (element->is_spoilt)
		return tml_xml_damage(xml, "<%.80s> has the %s '%.80s', which is no number", name,
				      ref ? "ref" : "id", id);
	if (ref)
		return NULL;

	struct tml_text label = name_of(element->tag, attributes);
	if (element->tag == TML_XCTRACE_FRAME || is_backtrace(element->tag))
		element->name = tml_xctrace_add_function_name(&cells->profile->stacks, label);
	else if (label.size)
		element->name = tml_stacks_add_name(&cells->profile->stacks, label);
	if (element->tag == TML_XCTRACE_FRAME)
		element->is_kernel =
			is_in_kernel(strtoull(attribute_or(attributes, "addr", ""), NULL, 16));
	uint64_t line;
	if (element->tag == TML_XCTRACE_SOURCE &&
	    tml_xml_number(tml_xml_attribute(attributes, "line"), &line) && line <= UINT32_MAX)
		element->line = (uint32_t)line;
	return NULL;
}

/** Frames are shared by address, but one function has one name and one binary. */
static uint32_t add_frame(struct tml_profile *profile, const struct tml_xctrace_element *frame)
{
	struct tml_stacks *stacks = &profile->stacks;
	size_t known = stacks->functions.texts.count;
	uint32_t function = tml_stacks_add_function(
		stacks, (struct tml_function){ frame->name, frame->module,
					       .kind = frame->is_kernel ? TML_CODE_RUNTIME
									: TML_CODE_PROGRAM });
	const char *rest = tml_xctrace_after_address(tml_stacks_name(stacks, frame->name).data);
	profile->unknown_frames += function > known && rest && !*rest;
	return tml_stacks_add_frame(stacks,
				    (struct tml_frame){ function, frame->file, frame->line });
}

/** @param name An id among the names, or 0 to go by the address. */
static uint32_t add_frame_at(struct tml_xctrace_cells *cells, uint64_t address, uint32_t name)
{
	struct tml_xctrace_element frame = { .name = name, .is_kernel = is_in_kernel(address) };
	if (name)
		return add_frame(cells->profile, &frame);
	uint32_t id = (uint32_t)tml_map_get(&cells->address_frames, address);
	if (id)
		return id;
	char text[sizeof("0xffffffffffffffff")];
	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	frame.name = tml_stacks_add_name(&cells->profile->stacks, tml_text_of(text));
	id = add_frame(cells->profile, &frame);
	return id && tml_map_set(&cells->address_frames, address, id) ? id : 0;
}

static struct tml_error *add_addresses(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
				       const struct tml_xctrace_element *backtrace,
				       struct tml_xctrace_value list)
{
	if (list.count > cells->spare_addresses)
		return tml_xml_error(xml, TML_ERROR_FORMAT,
				     "its refs to lists of addresses exceed the limit for a file "
				     "of this size; export it with Xcode 14.3 or later");
	cells->spare_addresses -= list.count;
	for (size_t i = 0; i < list.count; i++) {
		bool is_leaf = cells->frames.count == backtrace->first_frame;
		if (!is_leaf && !list.numbers[i]) // the null that ends a chain of return addresses
			continue;
		cells->has_bare_addresses |= !is_leaf;
		uint32_t frame =
			add_frame_at(cells, list.numbers[i], is_leaf ? backtrace->name : 0);
		if (!frame || !tml_vec_push(&cells->frames, frame))
			return tml_error_nomem();
	}
	return NULL;
}

static uint32_t add_stack(struct tml_xctrace_cells *cells,
			  const struct tml_xctrace_element *backtrace)
{
	uint32_t stack = backtrace->stack;
	for (size_t i = cells->frames.count; i > backtrace->first_frame; i--)
		stack = tml_stacks_push(&cells->profile->stacks, stack, cells->frames.data[i - 1]);
	return stack;
}

static struct tml_error *put(struct tml_xctrace_cells *cells, uint64_t number)
{
	return tml_vec_push(&cells->numbers, number) ? NULL : tml_error_nomem();
}

static struct tml_error *put_number(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
				    enum tml_xctrace_tag tag, const char *text)
{
	uint64_t number, most = tag == TML_XCTRACE_CORE ? INT32_MAX : INT64_MAX;
	if (tml_xml_number(text, &number) && number <= most)
		return put(cells, number);
	return tml_xml_damage(xml, "<%s> holds '%.80s', not a whole number from 0 to %" PRIu64,
			      tag_names[tag], text, most);
}

static struct tml_error *put_list(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
				  enum tml_xctrace_tag tag, const char *text)
{
	for (const char *pos = text; *pos;) {
		uint64_t number;
		if (!tml_xml_take_number(&pos, &number))
			return tml_xml_damage(xml,
					      "<%s> holds '%.80s', not unsigned 64-bit numbers",
					      tag_names[tag], text);
		TML_TRY(put(cells, number));
		while (tml_xml_is_space(*pos))
			pos++;
	}
	return NULL;
}

/** Fills `numbers` with the value of an element that is no ref. */
static struct tml_error *evaluate(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
				  const struct tml_xctrace_element *element, const char *text)
{
	struct tml_profile *profile = cells->profile;
	cells->numbers.count = 0;
	switch (element->tag) {
	case TML_XCTRACE_SAMPLE_TIME:
	case TML_XCTRACE_CORE:
	case TML_XCTRACE_WEIGHT:
	case TML_XCTRACE_CYCLE_WEIGHT:
	case TML_XCTRACE_PMC_EVENT:
	case TML_XCTRACE_TID:
	case TML_XCTRACE_PID:
		return put_number(cells, xml, element->tag, text);
	case TML_XCTRACE_PMC_EVENTS:
	case TML_XCTRACE_TEXT_ADDRESSES:
		return put_list(cells, xml, element->tag, text);
	case TML_XCTRACE_THREAD:
	case TML_XCTRACE_PROCESS:
		return put(cells, tml_profile_add_thread(
					  profile, element->pid, element->tid,
					  tml_stacks_name(&profile->stacks, element->name)));
	case TML_XCTRACE_FRAME:
		return put(cells, add_frame(profile, element));
	case TML_XCTRACE_BACKTRACE:
	case TML_XCTRACE_TAGGED_BACKTRACE:
		return put(cells, add_stack(cells, element));
	case TML_XCTRACE_BINARY:
		return put(cells, element->name);
	case TML_XCTRACE_PATH:
		return put(cells, tml_stacks_add_name(&profile->stacks, tml_text_of(text)));
	case TML_XCTRACE_SOURCE:
		TML_TRY(put(cells, element->file));
		return put(cells, element->line);
	default:
		return NULL;
	}
}

static struct tml_error *define(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
				const struct tml_xctrace_element *element, const char *text,
				struct tml_xctrace_value *ret)
{
	TML_TRY(evaluate(cells, xml, element, text));
	if (cells->profile->stacks.failed)
		return tml_error_nomem();
	struct tml_xctrace_value value = { element->tag, (uint32_t)cells->numbers.count,
					   cells->numbers.data };
	bool is_new = true;
	if (element->has_id)
		TML_TRY(tml_xctrace_ids_add(&cells->ids, element->id, value, &is_new));
	if (!is_new)
		return tml_xml_damage(xml, "the id %" PRIu64 " is given twice", element->id);
	*ret = value;
	return NULL;
}

static struct tml_error *resolve(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
				 const struct tml_xctrace_element *element, const char *name,
				 struct tml_xctrace_value *ret)
{
	struct tml_xctrace_value value;
	TML_TRY(tml_xctrace_ids_find(&cells->ids, element->id, &value));
	if (value.kind != element->tag)
		return tml_xml_damage(xml, "<%.80s> has the ref %" PRIu64 ", which is the id of %s",
				      name, element->id,
				      value.kind ? "another kind of element" : "nothing before it");
	*ret = value;
	return NULL;
}

/** Tells an element what one of its children has turned out to be. */
static struct tml_error *adopt(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
			       struct tml_xctrace_element *parent, struct tml_xctrace_value child)
{
	switch (child.kind) {
	case TML_XCTRACE_FRAME:
		return tml_vec_push(&cells->frames, (uint32_t)child.numbers[0]) ? NULL
										: tml_error_nomem();
	case TML_XCTRACE_TEXT_ADDRESSES:
		return is_backtrace(parent->tag) ? add_addresses(cells, xml, parent, child) : NULL;
	case TML_XCTRACE_BACKTRACE:
		parent->stack = (uint32_t)child.numbers[0];
		break;
	case TML_XCTRACE_BINARY:
		parent->module = (uint32_t)child.numbers[0];
		break;
	case TML_XCTRACE_SOURCE:
		parent->file = (uint32_t)child.numbers[0];
		parent->line = (uint32_t)child.numbers[1];
		break;
	case TML_XCTRACE_PATH:
		parent->file = (uint32_t)child.numbers[0];
		break;
	case TML_XCTRACE_TID:
		parent->tid = (int64_t)child.numbers[0];
		break;
	case TML_XCTRACE_PID:
		parent->pid = (int64_t)child.numbers[0];
		break;
	case TML_XCTRACE_PROCESS:
		if (parent->tag == TML_XCTRACE_THREAD) {
			struct tml_sampled_thread process =
				tml_profile_thread(cells->profile, (uint32_t)child.numbers[0]);
			parent->pid = process.pid;
			parent->name = parent->name ? parent->name : (uint32_t)process.name;
		}
		break;
	default:
		break;
	}
	return NULL;
}

struct tml_error *tml_xctrace_cells_end(struct tml_xctrace_cells *cells, const struct tml_xml *xml,
					const char *name, const char *text,
					struct tml_xctrace_value *ret)
{
	const struct tml_xctrace_element *element = &cells->open[--cells->depth];
	*ret = (struct tml_xctrace_value){ .kind = TML_XCTRACE_SPOILT };
	struct tml_error *err = NULL;
	if (!element->is_spoilt)
		err = element->is_ref ? resolve(cells, xml, element, name, ret)
				      : define(cells, xml, element, text, ret);
	cells->frames.count = element->first_frame;
	if (!cells->depth)
		return err;
	struct tml_xctrace_element *parent = &cells->open[cells->depth - 1];
	parent->is_spoilt |= ret->kind == TML_XCTRACE_SPOILT;
	return err ? err : adopt(cells, xml, parent, *ret);
}

void tml_xctrace_cells_deinit(struct tml_xctrace_cells *cells)
{
	tml_xctrace_ids_deinit(&cells->ids);
	tml_vec_deinit(&cells->frames);
	tml_vec_deinit(&cells->numbers);
	tml_map_deinit(&cells->address_frames);
}
