#include "read/perf/sample.h"

#include <inttypes.h>

enum {
	WORD = sizeof(uint64_t),
	// The fields that lie before a sample's time and id, and after those of any other record.
	BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
	BEFORE_ID = BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
	AFTER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
	AFTER_TIME = AFTER_ID | PERF_SAMPLE_ID,
	TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
};

/** Few bits are set, and without -mpopcnt the builtin is a call. */
static inline size_t count_bits(uint64_t bits)
{
	size_t count = 0;
	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

/** The same for BEFORE_TIME, with no loop, as every sample needs it. */
static inline size_t words_before_time(uint64_t fields)
{
	return !!(fields & PERF_SAMPLE_IDENTIFIER) + !!(fields & PERF_SAMPLE_IP) +
	       !!(fields & PERF_SAMPLE_TID);
}

/** Reads the word that is so many from the start of a sample, or from the end of another record. */
static bool peek(const struct tml_perf_record *record, size_t words, uint64_t *ret)
{
	size_t reach = (words + 1) * WORD;
	if (reach > record->body.size)
		return false;
	*ret = tml_le64(record->body.data + (record->type == PERF_RECORD_SAMPLE
						     ? reach - WORD
						     : record->body.size - reach));
	return true;
}

/** perf sees to it that every event has its id at the same place. */
static struct tml_error *find_event(const struct tml_perf_header *header,
				    const struct tml_perf_record *record, uint32_t *ret)
{
	const char *path = header->content->path;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	uint64_t fields = header->events.data[0].sample_type, id;
	if (!(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID))) {
		if (!is_sample)
			return NULL;
		return tml_error_at(
			TML_ERROR_FORMAT, path, record->offset,
			"there are several events, and a sample does not say whose it is; "
			"record with --sample-identifier");
	}
	size_t words = fields & PERF_SAMPLE_IDENTIFIER
			       ? 0
			       : count_bits(fields & (is_sample ? BEFORE_ID : AFTER_ID));
	if (!peek(record, words, &id))
		return tml_perf_short_record(path, record);
	uint64_t event = tml_map_get(&header->event_ids, id);
	// What perf makes up has the id 0, and the first event's form.
	if (!event && id && is_sample)
		return tml_error_at(TML_ERROR_DAMAGED, path, record->offset,
				    "a sample has the id %" PRIu64
				    ", which no event has; " TML_PERF_REMEDY,
				    id);
	*ret = event ? (uint32_t)event - 1 : 0;
	return NULL;
}

struct tml_error *tml_perf_stamp_parse_any(const struct tml_perf_header *header,
					   const struct tml_perf_record *record,
					   struct tml_perf_stamp *ret)
{
	*ret = (struct tml_perf_stamp){ 0 };
	if (!header->events.count)
		return tml_error_at(
			TML_ERROR_DAMAGED, header->content->path, record->offset,
			"a record comes before any event is described; " TML_PERF_REMEDY);
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	if (!is_sample && !(header->events.data[0].flags & TML_PERF_SAMPLE_ID_ALL))
		return NULL;
	if (header->events.count > 1)
		TML_TRY(find_event(header, record, &ret->event));
	uint64_t fields = header->events.data[ret->event].sample_type;
	size_t words = is_sample ? words_before_time(fields) : count_bits(fields & AFTER_TIME);
	if (fields & PERF_SAMPLE_TIME && !peek(record, words, &ret->time))
		return tml_perf_short_record(header->content->path, record);
	return NULL;
}

/** The size of a counter's entry. Alone, it has its times after its value; a group shares them. */
static size_t counter_size(uint64_t format)
{
	uint64_t parts =
		PERF_FORMAT_ID | TML_PERF_FORMAT_LOST | (format & PERF_FORMAT_GROUP ? 0 : TIMES);
	return (1 + count_bits(format & parts)) * WORD;
}

static void take_counters(struct tml_perf_cursor *cursor, uint64_t format,
			  struct tml_perf_sample *sample)
{
	sample->counter_count = 1;
	if (format & PERF_FORMAT_GROUP) {
		sample->counter_count = tml_perf_u64(cursor);
		tml_perf_take(cursor, count_bits(format & TIMES), WORD);
	}
	sample->counters = tml_perf_take(cursor, sample->counter_count, counter_size(format));
}

struct tml_perf_counter tml_perf_sample_counter(const struct tml_perf_event *event,
						const struct tml_perf_sample *sample, size_t index)
{
	uint64_t format = event->read_format;
	const char *entry = sample->counters.data + index * counter_size(format);
	size_t id_word = 1 + (format & PERF_FORMAT_GROUP ? 0 : count_bits(format & TIMES));
	return (struct tml_perf_counter){ tml_le64(entry),
					  format & PERF_FORMAT_ID ? tml_le64(entry + id_word * WORD)
								  : 0 };
}

static struct tml_text take_branches(struct tml_perf_cursor *cursor, uint64_t kinds)
{
	uint64_t count = tml_perf_u64(cursor);
	if (kinds & PERF_SAMPLE_BRANCH_HW_INDEX)
		tml_perf_u64(cursor);
	struct tml_text branches = tml_perf_take(cursor, count, TML_PERF_BRANCH_SIZE);
	if (kinds & TML_PERF_BRANCH_COUNTERS)
		tml_perf_take(cursor, count, WORD);
	return branches;
}

/** The record has room for the most that was asked for, and then says how much of it is filled. */
static struct tml_text take_stack(struct tml_perf_cursor *cursor)
{
	struct tml_text stack = tml_perf_take(cursor, tml_perf_u64(cursor), 1);
	uint64_t filled = stack.size ? tml_perf_u64(cursor) : 0;
	cursor->is_short |= filled > stack.size;
	stack.size = filled;
	return stack;
}

/** Nothing needs these, but a sample that has no room for them is damaged. */
static void skip_tail(struct tml_perf_cursor *cursor, const struct tml_perf_event *event)
{
	uint64_t fields = event->sample_type;
	if (fields & PERF_SAMPLE_WEIGHT_TYPE)
		tml_perf_u64(cursor);
	tml_perf_take(cursor, count_bits(fields & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)),
		      WORD);
	if (fields & PERF_SAMPLE_REGS_INTR && tml_perf_u64(cursor) != PERF_SAMPLE_REGS_ABI_NONE)
		tml_perf_take(cursor, count_bits(event->interrupt_registers), WORD);
	uint64_t words = PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
			 PERF_SAMPLE_CODE_PAGE_SIZE;
	tml_perf_take(cursor, count_bits(fields & words), WORD);
	if (fields & PERF_SAMPLE_AUX)
		tml_perf_take(cursor, tml_perf_u64(cursor), 1);
}

bool tml_perf_sample_parse(const struct tml_perf_event *event, const struct tml_perf_record *record,
			   struct tml_perf_sample *ret)
{
	struct tml_perf_cursor cursor = { .rest = record->body };
	uint64_t fields = event->sample_type;
	*ret = (struct tml_perf_sample){ .mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK };
	if (fields & PERF_SAMPLE_IDENTIFIER)
		tml_perf_u64(&cursor);
	if (fields & PERF_SAMPLE_IP)
		ret->ip = tml_perf_u64(&cursor);
	if (fields & PERF_SAMPLE_TID) {
		ret->pid = tml_perf_u32(&cursor);
		ret->tid = tml_perf_u32(&cursor);
	}
	uint64_t words =
		PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	tml_perf_take(&cursor, count_bits(fields & words), WORD);
	if (fields & PERF_SAMPLE_CPU)
		ret->cpu = (uint32_t)tml_perf_u64(&cursor);
	if (fields & PERF_SAMPLE_PERIOD)
		ret->period = tml_perf_u64(&cursor);
	if (fields & PERF_SAMPLE_READ)
		take_counters(&cursor, event->read_format, ret);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		ret->chain = tml_perf_take(&cursor, tml_perf_u64(&cursor), WORD);
	if (fields & PERF_SAMPLE_RAW)
		ret->raw = tml_perf_take(&cursor, tml_perf_u32(&cursor), 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		ret->branches = take_branches(&cursor, event->branch_sample_type);
	if (fields & PERF_SAMPLE_REGS_USER && (ret->abi = tml_perf_u64(&cursor)))
		ret->registers = tml_perf_take(&cursor, count_bits(event->user_registers), WORD);
	if (fields & PERF_SAMPLE_STACK_USER)
		ret->stack = take_stack(&cursor);
	skip_tail(&cursor, event);
	return !cursor.is_short;
}

struct tml_perf_layout tml_perf_layout_of(const struct tml_perf_event *event)
{
	const uint64_t needed = PERF_SAMPLE_TID | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
	const uint64_t before_cpu = BEFORE_ID | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	const uint64_t before_raw = before_cpu | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
	uint64_t fields = event->sample_type;
	if ((fields & needed) != needed || (fields & ~before_raw) != PERF_SAMPLE_RAW)
		return (struct tml_perf_layout){ 0 };
	return (struct tml_perf_layout){
		(uint32_t)count_bits(fields & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)) * WORD,
		(uint32_t)count_bits(fields & before_cpu) * WORD,
		(uint32_t)count_bits(fields & before_raw) * WORD,
	};
}

bool tml_perf_origin_parse(const struct tml_perf_event *event, const struct tml_perf_record *record,
			   struct tml_perf_sample *ret)
{
	uint64_t fields = event->flags & TML_PERF_SAMPLE_ID_ALL ? event->sample_type : 0;
	uint64_t thread = 0, cpu = 0;
	if (fields & PERF_SAMPLE_TID &&
	    !peek(record, count_bits(fields & (AFTER_TIME | PERF_SAMPLE_TIME)), &thread))
		return false;
	if (fields & PERF_SAMPLE_CPU &&
	    !peek(record, count_bits(fields & PERF_SAMPLE_IDENTIFIER), &cpu))
		return false;
	*ret = (struct tml_perf_sample){ .pid = (uint32_t)thread,
					 .tid = (uint32_t)(thread >> 32),
					 .cpu = (uint32_t)cpu };
	return true;
}

bool tml_perf_sample_unwrap(struct tml_perf_sample *sample)
{
	struct tml_perf_cursor cursor = { .rest = sample->raw };
	sample->pid = tml_perf_u32(&cursor);
	sample->tid = tml_perf_u32(&cursor);
	sample->period = tml_perf_u64(&cursor);
	sample->chain = tml_perf_take(&cursor, tml_perf_u64(&cursor), WORD);
	sample->ip = sample->chain.size > WORD ? tml_le64(sample->chain.data + WORD) : 0;
	sample->mode = PERF_RECORD_MISC_USER;
	return !cursor.is_short;
}
