#include "record/sample/record.h"

enum {
	WORD = sizeof(uint64_t),
	IDENTITY_WORDS = 3, // the event, the task and the time
};

static bool take(struct tml_words *words, uint64_t count, struct tml_words *ret)
{
	if (tml_unlikely(count > words->count))
		return false;
	*ret = (struct tml_words){ words->data, (size_t)count };
	words->data += count;
	words->count -= count;
	return true;
}

static bool take_word(struct tml_words *words, uint64_t *ret)
{
	struct tml_words word;
	if (!take(words, 1, &word))
		return false;
	*ret = word.data[0];
	return true;
}

/** A string fills the rest, with its padding. */
static bool take_string(struct tml_words words, const char **ret)
{
	*ret = (const char *)words.data;
	return memchr(words.data, '\0', words.count * WORD);
}

static struct tml_task task_of(uint64_t word)
{
	struct tml_task task;
	memcpy(&task, &word, sizeof(task));
	return task;
}

bool tml_record_parse(struct tml_words words, struct tml_record *ret)
{
	if (words.count <= IDENTITY_WORDS)
		return false;
	struct perf_event_header header = tml_record_header(words.data[0]);
	const uint64_t *rest = words.data + 1;
	size_t count = words.count - 1 - IDENTITY_WORDS;
	if (header.type == PERF_RECORD_SAMPLE)
		*ret = (struct tml_record){ header.type,      header.misc,
					    task_of(rest[1]), rest[2],
					    rest[0],	      { rest + IDENTITY_WORDS, count } };
	else
		*ret = (struct tml_record){ header.type,     header.misc,     task_of(rest[count]),
					    rest[count + 1], rest[count + 2], { rest, count } };
	return true;
}

static bool take_group(const struct tml_sample_plan *plan, struct tml_words *words,
		       struct tml_group_reading *ret)
{
	size_t stride = 1 + plan->counts_losses;
	struct tml_words head, values;
	if (!take(words, 2, &head) || head.data[0] > words->count ||
	    !take(words, head.data[0] * stride, &values))
		return false;
	*ret = (struct tml_group_reading){ (size_t)head.data[0], values.data, stride };
	return true;
}

/** A marker precedes the addresses of each mode. Those of a guest or a hypervisor are left out. */
static bool take_chain(struct tml_words *words, struct tml_sample_record *ret)
{
	uint64_t count;
	struct tml_words chain;
	if (!take_word(words, &count) || !take(words, count, &chain))
		return false;
	struct tml_words foreign = { 0 }, *part = &foreign;
	for (const uint64_t *entry = chain.data; entry < chain.data + chain.count; entry++) {
		// Broken frame pointers lead to any value, so the user's part has no more markers.
		if (*entry < PERF_CONTEXT_MAX || part == &ret->user_stack) {
			part->count++;
			continue;
		}
		part = *entry == PERF_CONTEXT_KERNEL ? &ret->kernel_stack
		       : *entry == PERF_CONTEXT_USER ? &ret->user_stack
						     : &foreign;
		*part = (struct tml_words){ entry + 1, 0 };
	}
	return true;
}

static bool take_copy(struct tml_words *words, struct tml_words *ret)
{
	uint64_t size, used;
	if (!take_word(words, &size))
		return false;
	if (!size)
		return true;
	if (!take(words, size / WORD, ret) || !take_word(words, &used) || used > size)
		return false;
	ret->count = (size_t)used / WORD;
	return true;
}

static bool take_snapshot(const struct tml_sample_plan *plan, struct tml_words *words,
			  struct tml_sample_record *ret)
{
	uint64_t abi;
	struct tml_words registers = { 0 }, copy = { 0 };
	unsigned count = (unsigned)__builtin_popcountll(plan->registers->kernel_mask);
	if (!take_word(words, &abi) || (abi && !take(words, count, &registers)) ||
	    (plan->copy_size && !take_copy(words, &copy)))
		return false;
	if (abi && plan->copy_size)
		ret->user_stack =
			(struct tml_words){ &registers.data[plan->registers->pc_place], 1 };
	if (abi == PERF_SAMPLE_REGS_ABI_64) {
		ret->registers = registers;
		ret->stack_copy = copy;
	}
	return true;
}

bool tml_record_sample(const struct tml_sample_plan *plan, const struct tml_record *record,
		       bool has_group, struct tml_sample_record *ret)
{
	*ret = (struct tml_sample_record){ 0 };
	struct tml_words words = record->body;
	return take_word(&words, &ret->period) &&
	       (!has_group || take_group(plan, &words, &ret->group)) && take_chain(&words, ret) &&
	       (!plan->registers || take_snapshot(plan, &words, ret));
}

bool tml_record_mapping(const struct tml_record *record, struct tml_mapping_record *ret)
{
	// The task and the place; a build ID after its size, or a device and an inode; the flags.
	struct tml_words words = record->body, place, file, flags;
	if (!take(&words, 4, &place) || !take(&words, 3, &file) || !take(&words, 1, &flags))
		return false;
	*ret = (struct tml_mapping_record){ task_of(place.data[0]).pid, place.data[1],
					    place.data[2], .offset = place.data[3] };
	const uint8_t *bytes = (const uint8_t *)file.data;
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		ret->id = tml_build_id_of(bytes + 4, bytes[0]);
	else
		ret->inode = file.data[1];
	return take_string(words, &ret->path);
}

bool tml_record_child(const struct tml_record *record, struct tml_task *ret)
{
	struct {
		int32_t pid, parent_pid, tid, parent_tid;
	} ids;
	if (record->body.count < sizeof(ids) / WORD)
		return false;
	memcpy(&ids, record->body.data, sizeof(ids));
	*ret = (struct tml_task){ ids.pid, ids.tid };
	return true;
}

bool tml_record_name(const struct tml_record *record, struct tml_task *ret_task,
		     const char **ret_name)
{
	struct tml_words words = record->body;
	uint64_t task;
	if (!take_word(&words, &task))
		return false;
	*ret_task = task_of(task);
	return take_string(words, ret_name);
}

bool tml_record_loss(const struct tml_record *record, uint64_t *ret_count)
{
	struct tml_words words = record->body;
	uint64_t event_id;
	return take_word(&words, &event_id) && take_word(&words, ret_count);
}
