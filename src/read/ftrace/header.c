#include "read/ftrace/header.h"

#include <inttypes.h>

enum {
	MIN_PAGE_SIZE = 64,
	MAX_PAGE_SIZE = 1 << 24,
	MAX_INSTANCES = 256,
	TAG_SIZE = 10,
};

/** What a CPU's statistics say, until its ring is known. */
struct drop {
	const char *instance;
	int32_t cpu;
	uint64_t count;
};

struct parser {
	struct tml_dat_header *header;
	uint32_t page_size;
	bool has_clock;
	const char *stated_instance; // whose statistics come next
	TML_VEC(struct drop) drops;
};

static void ensure(struct tml_dat_cursor *c, bool has_memory)
{
	if (!has_memory && !c->error)
		c->error = tml_error_nomem();
}

static char *keep(struct parser *p, struct tml_dat_cursor *c, struct tml_text text)
{
	char *copy = tml_arena_copy(&p->header->arena, text.data, text.size);
	ensure(c, copy);
	return copy ? copy : "";
}

static void refuse_latency(struct tml_dat_cursor *c)
{
	if (!c->error)
		c->error = tml_error_new(TML_ERROR_FORMAT,
					 "%s: it holds a latency tracer's report, and no events; "
					 "print it with 'trace-cmd report'",
					 c->file->content.path);
}

static void read_page_layout(struct parser *p, struct tml_dat_cursor *c)
{
	bool is_named = strcmp(tml_dat_take_string(c), "header_page") == 0;
	struct tml_text layout = tml_dat_take_sized(c, 8);
	TML_AUTO_FREE char *copy = strndup(layout.data, layout.size);
	ensure(c, copy);
	struct tml_tracepoint_field commit;
	// The size of a long at the start of the file is that of user space, not of the kernel.
	if (is_named && tml_tracepoint_find_field(copy, "commit", &commit) &&
	    (commit.size == 4 || commit.size == 8))
		p->header->file.abi.long_size = (uint8_t)commit.size;
	else
		tml_dat_fail(c, "the description of a page's head is corrupt");
	tml_dat_take_string(c);
	tml_dat_take_sized(c, 8); // that of a record's head, which has not changed since 2.6.31
}

/** A description that cannot be read matters only if its event occurs. */
static void read_descriptions(struct parser *p, struct tml_dat_cursor *c)
{
	struct tml_dat_header *header = p->header;
	for (uint64_t count = tml_dat_take_number(c, 4); count && !c->error; count--) {
		struct tml_text text = tml_dat_take_sized(c, 8);
		struct tml_tracepoint parsed;
		TML_AUTO(tml_error_drop)
		struct tml_error *err =
			tml_tracepoint_parse(text, header->file.abi, &header->arena, &parsed);
		if (!err) {
			const void *kept = tml_arena_copy(&header->arena, &parsed, sizeof(parsed));
			ensure(c,
			       kept && tml_map_set_pointer(&header->tracepoints, parsed.id, kept));
		} else if (tml_error_code(err) == TML_ERROR_NOMEM) {
			ensure(c, false);
		} else if (!header->description_fault) {
			header->description_fault = keep(p, c, tml_text_of(tml_error_message(err)));
		}
	}
}

static void read_subsystems(struct parser *p, struct tml_dat_cursor *c)
{
	for (uint64_t count = tml_dat_take_number(c, 4); count && !c->error; count--) {
		tml_dat_take_string(c);
		read_descriptions(p, c);
	}
}

static void add_instance(struct parser *p, struct tml_dat_cursor *c,
			 struct tml_dat_instance instance)
{
	if (instance.page_size < MIN_PAGE_SIZE || instance.page_size > MAX_PAGE_SIZE ||
	    instance.page_size & (instance.page_size - 1))
		tml_dat_fail(c, "the header gives pages the impossible size %" PRIu32,
			     instance.page_size);
	if (p->header->instances.count == MAX_INSTANCES)
		tml_dat_fail(c, "the instances exceed the limit of %d", MAX_INSTANCES);
	ensure(c, tml_vec_push(&p->header->instances, instance));
}

static void take_ring(struct parser *p, struct tml_dat_cursor *c, size_t instance, uint64_t cpu)
{
	struct tml_dat_ring ring = { (uint32_t)instance, .cpu = (int32_t)cpu };
	ring.offset = tml_dat_take_number(c, 8);
	ring.size = tml_dat_take_number(c, 8);
	if (cpu >= TML_MAX_CPUS || ring.offset > INT64_MAX || ring.size > INT64_MAX)
		tml_dat_fail(c, "the table of the CPUs' data is corrupt");
	if (ring.size)
		ensure(c, tml_vec_push(&p->header->rings, ring));
}

static void read_buffer_option(struct parser *p, struct tml_dat_cursor *c)
{
	struct tml_dat_instance instance = { .page_size = p->page_size };
	instance.table_offset = tml_dat_take_number(c, 8);
	instance.name = keep(p, c, tml_text_of(tml_dat_take_string(c)));
	if (!c->file->has_sections) {
		add_instance(p, c, instance);
		return;
	}
	instance.clock = keep(p, c, tml_text_of(tml_dat_take_string(c)));
	instance.page_size = (uint32_t)tml_dat_take_number(c, 4);
	TML_AUTO(tml_dat_cursor_deinit)
	struct tml_dat_cursor head = tml_dat_cursor_at(c->file, instance.table_offset);
	instance.is_compressed = tml_dat_take_section_head(&head, TML_DAT_BUFFER);
	if (!c->error)
		c->error = TML_TAKE(head.error);
	add_instance(p, c, instance);
	for (uint64_t count = tml_dat_take_number(c, 4); count && !c->error; count--)
		take_ring(p, c, p->header->instances.count - 1, tml_dat_take_number(c, 4));
}

static uint64_t statistic(const char *text, const char *key)
{
	const char *found = strstr(text, key);
	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

/** @p text is a CPU's `stats` file, or names the instance of those that follow. */
static void read_statistics(struct parser *p, struct tml_dat_cursor *c, const char *text)
{
	const char *name = tml_after_prefix(text, "\nBuffer: ");
	if (name)
		p->stated_instance = keep(p, c, (struct tml_text){ name, strcspn(name, "\n") });
	struct drop drop = { p->stated_instance, (int32_t)statistic(text, "CPU: "),
			     statistic(text, "\ndropped events: ") +
				     statistic(text, "\ncommit overrun: ") };
	if (drop.count)
		ensure(c, tml_vec_push(&p->drops, drop));
}

/** @p text lists all clocks, with brackets around the one in use. */
static const char *chosen_clock(struct parser *p, struct tml_dat_cursor *c, struct tml_text text)
{
	const char *name = strchr(keep(p, c, text), '[');
	return name ? keep(p, c, (struct tml_text){ name + 1, strcspn(name + 1, "]") }) : NULL;
}

static void shift_clock(struct parser *p, struct tml_dat_cursor *c, const char *amount,
			int64_t unit_ns)
{
	int64_t *offset_ns = &p->header->clock.offset_ns, ns;
	// A negative date is written in hexadecimal, as 64 bits.
	if (__builtin_mul_overflow((int64_t)strtoull(amount, NULL, 0), unit_ns, &ns) ||
	    __builtin_add_overflow(*offset_ns, ns, offset_ns))
		tml_dat_fail(c, "the clock's offset is out of range");
}

static void read_option(struct parser *p, struct tml_dat_cursor *c, unsigned id, uint64_t size)
{
	struct tml_dat_header *header = p->header;
	switch (id) {
	case TML_DAT_DATE:
	case TML_DAT_OFFSET:
		shift_clock(p, c, keep(p, c, tml_dat_take(c, size)), id == TML_DAT_DATE ? 1000 : 1);
		break;
	case TML_DAT_CPUSTAT:
		read_statistics(p, c, keep(p, c, tml_dat_take(c, size)));
		break;
	case TML_DAT_BUFFER:
		read_buffer_option(p, c);
		break;
	case TML_DAT_BUFFER_TEXT:
		refuse_latency(c);
		break;
	case TML_DAT_TRACECLOCK:
		p->has_clock = true;
		break;
	case TML_DAT_UNAME:
		header->uname = keep(p, c, tml_dat_take(c, size));
		break;
	case TML_DAT_TIME_SHIFT:
		header->is_guest = true;
		break;
	case TML_DAT_TSC2NSEC:
		header->clock.multiplier = (uint32_t)tml_dat_take_number(c, 4);
		header->clock.shift = (uint32_t)tml_dat_take_number(c, 4);
		if (header->clock.shift >= 64)
			tml_dat_fail(c, "the clock's scale is corrupt");
		break;
	default:
		if (id >= TML_DAT_HEADER_INFO && id <= TML_DAT_CMDLINES && c->file->has_sections)
			header->sections[id] = tml_dat_take_number(c, 8);
	}
}

static void read_options(struct parser *p, struct tml_dat_cursor *c)
{
	for (unsigned id; (id = (unsigned)tml_dat_take_number(c, 2)) != TML_DAT_DONE;) {
		uint64_t size = tml_dat_take_number(c, 4), end = c->window.offset + size;
		read_option(p, c, id, size);
		if (c->window.offset > end)
			tml_dat_fail(c, "the header's option %u is too short", id);
		c->window.offset = end;
	}
}

/** Version 6: the tag "flyrecord" has been taken. */
static void read_table(struct parser *p, struct tml_dat_cursor *c, size_t instance,
		       uint64_t cpu_count)
{
	for (uint64_t cpu = 0; cpu < cpu_count && !c->error; cpu++)
		take_ring(p, c, instance, cpu);
	// Old versions name a clock for the top instance only.
	if (p->has_clock && !instance)
		p->header->instances.data->clock = chosen_clock(p, c, tml_dat_take_sized(c, 8));
}

static void take_flyrecord(struct parser *p, struct tml_dat_cursor *c)
{
	const char *tag = tml_dat_take_string(c);
	if (strcmp(tag, "options  ") == 0) {
		read_options(p, c);
		tag = tml_dat_take_string(c);
	}
	if (strcmp(tag, "latency  ") == 0)
		refuse_latency(c);
	if (strcmp(tag, "flyrecord") != 0)
		tml_dat_fail(c, "the table of the CPUs' data is not where it should be");
}

static void read_version_6(struct parser *p, struct tml_dat_cursor *c)
{
	struct tml_dat_header *header = p->header;
	read_page_layout(p, c);
	read_descriptions(p, c);
	read_subsystems(p, c);
	for (unsigned id = TML_DAT_KALLSYMS; id <= TML_DAT_CMDLINES; id++) {
		header->sections[id] = c->window.offset;
		uint64_t size = tml_dat_take_number(c, id == TML_DAT_CMDLINES ? 8 : 4);
		c->window.offset += TML_MIN(size, header->file.content.size);
	}
	uint64_t cpu_count = tml_dat_take_number(c, 4);
	add_instance(p, c, (struct tml_dat_instance){ "", .page_size = p->page_size });
	for (size_t i = 0; i < header->instances.count && !c->error; i++) {
		uint64_t offset = i ? header->instances.data[i].table_offset : c->window.offset;
		uint64_t size = TAG_SIZE + 16 * cpu_count;
		if (i && offset < INT64_MAX && offset + size > header->file.content.size) {
			// The instances before the cut can be salvaged.
			struct tml_dat_ring rest = { (uint32_t)i, TML_NO_CPU,
						     TML_MAX(offset, header->file.content.size),
						     .size = size };
			ensure(c, tml_vec_push(&header->rings, rest));
			continue;
		}
		c->window.offset = offset;
		take_flyrecord(p, c);
		read_table(p, c, i, cpu_count);
	}
}

static struct tml_error *read_section(struct parser *p, unsigned id,
				      void (*read)(struct parser *, struct tml_dat_cursor *))
{
	TML_AUTO(tml_dat_cursor_deinit)
	struct tml_dat_cursor c = tml_dat_cursor_at(&p->header->file, p->header->sections[id]);
	if (!c.window.offset)
		tml_dat_fail(&c, "the header lacks its section %u", id);
	tml_dat_enter_section(&c, id);
	read(p, &c);
	return TML_TAKE(c.error);
}

static void read_chained_options(struct parser *p, struct tml_dat_cursor *c)
{
	read_options(p, c);
	tml_dat_take(c, 4);
	uint64_t *offset = &p->header->sections[TML_DAT_DONE], next = tml_dat_take_number(c, 8);
	if (next && next <= *offset)
		tml_dat_fail(c, "the header's options lead backwards");
	*offset = next;
}

static struct tml_error *read_version_7(struct parser *p, struct tml_dat_cursor *c)
{
	struct tml_dat_header *header = p->header;
	const char *method = tml_dat_take_string(c);
	if (strcmp(method, "zstd") == 0)
		header->file.compression = TML_DAT_ZSTD;
	else if (strcmp(method, "zlib") == 0)
		header->file.compression = TML_DAT_ZLIB;
	else if (strcmp(method, "none") != 0 && !c->error)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: its compression '%.32s' is not known; undo it with "
				     "'trace-cmd convert --compression none'",
				     header->file.content.path, method);
	tml_dat_take_string(c);
	header->sections[TML_DAT_DONE] = tml_dat_take_number(c, 8);
	TML_TRY(TML_TAKE(c->error));
	do {
		// The sections before could be walked, but no page says which CPU wrote it.
		if (header->sections[TML_DAT_DONE] >= header->file.content.size)
			return tml_error_at(
				TML_ERROR_DAMAGED, header->file.content.path,
				header->file.content.size,
				"the file is truncated, and in version 7 the header's last part, "
				"which says which data is which CPU's, follows the data");
		TML_TRY(read_section(p, TML_DAT_DONE, read_chained_options));
	} while (header->sections[TML_DAT_DONE]);
	// trace-cmd links the list of the buffers last, when it has written all their data.
	if (!header->instances.count)
		return tml_error_at(TML_ERROR_DAMAGED, header->file.content.path,
				    header->file.content.size,
				    "the file lists no buffer, as when trace-cmd is killed");
	TML_TRY(read_section(p, TML_DAT_HEADER_INFO, read_page_layout));
	TML_TRY(read_section(p, TML_DAT_FTRACE_EVENTS, read_descriptions));
	return read_section(p, TML_DAT_EVENT_FORMATS, read_subsystems);
}

static int compare_rings(const void *a, const void *b)
{
	return TML_COMPARE(((const struct tml_dat_ring *)a)->offset,
			   ((const struct tml_dat_ring *)b)->offset);
}

static struct tml_error *settle_rings(struct parser *p)
{
	struct tml_dat_header *header = p->header;
	tml_vec_sort(&header->rings, compare_rings);
	uint64_t end = 0;
	tml_vec_each(ring, &header->rings) {
		if (ring->offset < TML_MIN(end, header->file.content.size))
			return tml_error_at(TML_ERROR_DAMAGED, header->file.content.path,
					    ring->offset, "the header puts two CPUs' data here");
		end = ring->offset + ring->size;
		tml_vec_each(drop, &p->drops) {
			if (drop->cpu == ring->cpu &&
			    strcmp(drop->instance, header->instances.data[ring->instance].name) ==
				    0)
				ring->dropped = drop->count;
		}
	}
	return NULL;
}

static struct tml_error *read_all(struct parser *p)
{
	struct tml_dat_file *file = &p->header->file;
	TML_AUTO(tml_dat_cursor_deinit)
	struct tml_dat_cursor c = tml_dat_cursor_at(file, strlen(TML_DAT_MAGIC));
	const char *version = tml_dat_take_string(&c);
	file->has_sections = strcmp(version, "7") == 0;
	if (!file->has_sections && strcmp(version, "6") != 0 && !c.error)
		return tml_error_new(TML_ERROR_FORMAT,
				     "%s: it is a trace.dat of version %.8s, and only 6 and 7 are "
				     "known; try 'trace-cmd convert --file-version 7'",
				     file->content.path, version);
	file->abi.is_big_endian = tml_dat_take_number(&c, 1);
	tml_dat_take(&c, 1);
	p->page_size = (uint32_t)tml_dat_take_number(&c, 4);
	if (file->has_sections)
		TML_TRY(read_version_7(p, &c));
	else
		read_version_6(p, &c);
	return c.error ? TML_TAKE(c.error) : settle_rings(p);
}

struct tml_error *tml_dat_header_read(struct tml_dat_header *header)
{
	struct parser parser = { header, .stated_instance = "" };
	struct tml_error *err = read_all(&parser);
	tml_vec_deinit(&parser.drops);
	if (err && tml_error_code(err) == TML_ERROR_DAMAGED)
		return tml_error_suffix(err,
					"; not even --salvage finds events without the header, "
					"so copy or record it again");
	return err;
}

void tml_dat_header_deinit(struct tml_dat_header *header)
{
	tml_content_close(&header->file.content);
	tml_vec_deinit(&header->instances);
	tml_vec_deinit(&header->rings);
	tml_map_deinit(&header->tracepoints);
	tml_arena_deinit(&header->arena);
}
