#include "kernel/block.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>

#include "kernel/tap.h"

enum {
	SECTOR_SIZE = 512,
	MINOR_BITS = 20,
};

// The fields of the taps.
// clang-format off
enum { DEVICE, SECTOR, SECTOR_COUNT, OP_BITS, OP_LETTERS, ERROR, TID, PID, COMM, FLAGS };
enum { DISK_NAME = DEVICE + 1 };
// clang-format on

/** The sectors that a request has yet to move. One that moves none is at 0. */
struct extent {
	uint32_t device;
	enum tml_block_op op;
	uint64_t first, count;
};

enum stage {
	QUEUED,
	ISSUED,
	/** Several are at the device that no event tells apart. Each was told as incomplete. */
	AMBIGUOUS,
	LOST, /**< It was told as incomplete, because of a hole. */
};

struct tml_open_request {
	struct extent extent; // first, as the key in a tree
	enum stage stage;
	uint64_t ends_owed;
	struct tml_block_request request;
	TAILQ_ENTRY(tml_open_request) link;
};

static int compare_starts(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;
	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	if (a->op != b->op)
		return a->op < b->op ? -1 : 1;
	return (a->first > b->first) - (a->first < b->first);
}

/** Queued requests grow and merge without a word, so any overlap finds one. */
static int compare_ranges(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;
	bool overlap = a->device == b->device && a->op == b->op &&
		       (a->first - b->first < b->count || b->first - a->first < a->count);
	return overlap ? 0 : compare_starts(a, b);
}

static struct tml_open_request *find(const struct tml_block_pass *self, enum stage stage,
				     struct extent extent)
{
	void **node = stage == QUEUED ? tfind(&extent, &self->queued, compare_ranges)
				      : tfind(&extent, &self->issued, compare_starts);
	return node ? *node : NULL;
}

/** No other may have its place in its tree. */
static void add(struct tml_block_pass *self, struct tml_open_request value)
{
	struct tml_open_request *open = malloc(sizeof(*open));
	if (open)
		*open = value;
	bool is_added =
		open && (value.stage == QUEUED ? tsearch(open, &self->queued, compare_ranges)
					       : tsearch(open, &self->issued, compare_starts));
	if (!tml_machine_ensure(self->pass.machine, is_added))
		free(open);
	else if (value.stage == LOST)
		TAILQ_INSERT_TAIL(&self->lost, open, link);
	else
		TAILQ_INSERT_TAIL(&self->open, open, link);
}

/** Frees @p open, and returns its content. */
static struct tml_open_request take(struct tml_block_pass *self, struct tml_open_request *open)
{
	struct tml_open_request value = *open;
	tdelete(open, open->stage == QUEUED ? &self->queued : &self->issued, compare_starts);
	if (open->stage == LOST)
		TAILQ_REMOVE(&self->lost, open, link);
	else
		TAILQ_REMOVE(&self->open, open, link);
	free(open);
	return value;
}

static bool is_allowed(const struct tml_pass *pass, const struct tml_block_request *request)
{
	const struct tml_submitter *by = &request->submitter;
	int64_t time_ns = request->start_ns == TML_NO_TIME ? request->end_ns : request->start_ns;
	return tml_range_holds(pass->request->range, time_ns) &&
	       tml_id_list_allows(&pass->request->cpus, by->cpu) &&
	       tml_request_allows_thread(pass->request, by->tid, by->pid,
					 tml_machine_name(pass->machine, by->name).data);
}

static void tell(struct tml_block_pass *self, const struct tml_block_request *request)
{
	if (is_allowed(&self->pass, request))
		self->on_request(self, request);
}

/** See blk_fill_rwbs(). An F before another operation asks for a flush first. */
static enum tml_block_op op_of_letters(struct tml_text letters)
{
	static const char known[] = { 'R', 'W', 'D', 'F', 'N' }; // in the order of the enum
	bool has_preflush = letters.size > 1 && letters.data[0] == 'F' &&
			    memchr(known, letters.data[1], sizeof(known));
	const char *found =
		letters.size ? memchr(known, letters.data[has_preflush], sizeof(known)) : NULL;
	return found ? (enum tml_block_op)(found - known) : TML_BLOCK_OTHER;
}

/** LTTng's RWBS_FLAG_*. */
static enum tml_block_op op_of_bits(uint64_t bits)
{
	return bits & 1	    ? TML_BLOCK_WRITE
	       : bits & 2   ? TML_BLOCK_DISCARD
	       : bits & 4   ? TML_BLOCK_READ
	       : bits & 256 ? TML_BLOCK_FLUSH
			    : TML_BLOCK_OTHER;
}

static struct extent extent_of(const struct tml_tapped *tapped)
{
	const union tml_value *const *fields = tapped->fields;
	struct extent extent = {
		(uint32_t)fields[DEVICE]->u,
		fields[OP_LETTERS] ? op_of_letters(tml_value_text(fields[OP_LETTERS]))
				   : op_of_bits(fields[OP_BITS]->u),
		fields[SECTOR]->u,
		(uint32_t)fields[SECTOR_COUNT]->u,
	};
	// A flush or a driver's own command has no place, which one event gives as 0 and another as
	// -1. The latter's length is in its completion alone.
	if (!extent.count || extent.first > INT64_MAX ||
	    (extent.op == TML_BLOCK_OTHER && !extent.first))
		extent.first = extent.count = 0;
	return extent;
}

static struct tml_submitter nobody_on(const struct tml_cpu *cpu)
{
	return (struct tml_submitter){ TML_UNKNOWN_ID, TML_UNKNOWN_ID, .cpu = cpu->id };
}

/** The event itself may name its thread, so the trace needs no switches. */
static struct tml_submitter submitter_of(struct tml_block_pass *self,
					 const struct tml_tapped *tapped)
{
	struct tml_machine *m = self->pass.machine;
	const union tml_value *const *fields = tapped->fields;
	const struct tml_cpu *cpu = tapped->event.cpu;
	int32_t tid = fields[TID]    ? (int32_t)fields[TID]->i
		      : cpu->current ? cpu->current->handle
				     : 0;
	if (tid <= 0 || cpu->open_count ||
	    (fields[FLAGS] && fields[FLAGS]->u & (TML_IN_HARD_IRQ | TML_IN_SOFTIRQ)))
		return nobody_on(cpu);
	const struct tml_thread *thread = tml_machine_thread(m, tid);
	int32_t pid = thread ? thread->pid : TML_UNKNOWN_ID;
	if (fields[PID] && (int32_t)fields[PID]->i > 0)
		pid = (int32_t)fields[PID]->i;
	uint32_t name = fields[COMM] ? tml_machine_intern(m, tml_value_text(fields[COMM]))
			: thread     ? thread->name
				     : 0;
	return (struct tml_submitter){ tid, pid, cpu->id, name,
				       tml_process_list_number(&self->processes, m, pid, name) };
}

static struct tml_block_request new_request(struct extent extent, struct tml_submitter submitter)
{
	// Before Linux 4.8, a flush is a write of nothing.
	bool is_flush = extent.op == TML_BLOCK_WRITE && !extent.count;
	return (struct tml_block_request){ extent.device, is_flush ? TML_BLOCK_FLUSH : extent.op,
					   extent.first,  extent.count * SECTOR_SIZE,
					   TML_NO_TIME,	  TML_NO_TIME,
					   TML_NO_TIME,	  .submitter = submitter };
}

/** Takes over the queued requests in @p extent. It is the work of the one that has waited longest.
 */
static void absorb_queued(struct tml_block_pass *self, struct extent extent,
			  struct tml_block_request *request)
{
	bool is_first = true;
	for (struct tml_open_request *open; (open = find(self, QUEUED, extent)); is_first = false) {
		struct tml_block_request part = take(self, open).request;
		if (is_first ||
		    (part.queued_ns != TML_NO_TIME &&
		     (request->queued_ns == TML_NO_TIME || part.queued_ns < request->queued_ns))) {
			request->queued_ns = part.queued_ns;
			request->submitter = part.submitter;
		}
	}
}

/** @p queued_ns holds unless the request was queued before. */
static void enqueue(struct tml_block_pass *self, struct extent extent,
		    struct tml_block_request request, int64_t queued_ns)
{
	// An empty request is never issued itself: the kernel makes a flush for all such.
	if (!extent.count || self->pass.machine->open_holes.count)
		return;
	absorb_queued(self, extent, &request);
	if (request.queued_ns == TML_NO_TIME)
		request.queued_ns = queued_ns;
	add(self, (struct tml_open_request){ extent, QUEUED, .request = request });
}

static void on_allocate(void *context, const struct tml_tapped *tapped)
{
	struct extent extent = extent_of(tapped);
	enqueue(context, extent, new_request(extent, submitter_of(context, tapped)), TML_NO_TIME);
}

static void on_insert(void *context, const struct tml_tapped *tapped)
{
	struct tml_block_pass *self = context;
	struct extent extent = extent_of(tapped);
	enqueue(self, extent, new_request(extent, submitter_of(self, tapped)),
		self->pass.machine->now_ns);
}

static void put_in_flight(struct tml_block_pass *self, struct extent extent,
			  struct tml_block_request request)
{
	struct tml_open_request *other = find(self, ISSUED, extent);
	if (other && other->stage != LOST) {
		if (other->stage == ISSUED)
			tell(self, &other->request);
		tell(self, &request);
		other->stage = AMBIGUOUS;
		other->ends_owed++;
		return;
	}
	if (other)
		take(self, other);
	enum stage stage = self->pass.machine->open_holes.count ? LOST : ISSUED;
	if (stage == LOST)
		tell(self, &request);
	add(self, (struct tml_open_request){ extent, stage, 1, .request = request });
}

static void on_issue(void *context, const struct tml_tapped *tapped)
{
	struct tml_block_pass *self = context;
	struct extent extent = extent_of(tapped);
	struct tml_block_request request = new_request(extent, submitter_of(self, tapped));
	absorb_queued(self, extent, &request);
	request.start_ns = self->pass.machine->now_ns;
	put_in_flight(self, extent, request);
}

/** One of the requests that @p open stands for has left the device. Returns whether it is known. */
static bool recall(struct tml_block_pass *self, struct tml_open_request *open,
		   struct tml_open_request *ret)
{
	*ret = --open->ends_owed ? *open : take(self, open);
	return ret->stage == ISSUED;
}

/** The device had no room, so the issue does not count, and the request has waited since. */
static void on_requeue(void *context, const struct tml_tapped *tapped)
{
	struct tml_block_pass *self = context;
	struct tml_open_request *open = find(self, ISSUED, extent_of(tapped)), old;
	if (open && recall(self, open, &old))
		enqueue(self, old.extent, old.request, old.request.start_ns);
}

static void on_complete(void *context, const struct tml_tapped *tapped)
{
	struct tml_block_pass *self = context;
	struct extent extent = extent_of(tapped);
	struct tml_open_request *open = find(self, ISSUED, extent), old;
	if (!open) {
		struct tml_block_request request =
			new_request(extent, nobody_on(tapped->event.cpu));
		absorb_queued(self, extent, &request);
		request.end_ns = self->pass.machine->now_ns;
		// A write that comes with a flush completes once more after that, with no sectors.
		if (extent.count || extent.op != TML_BLOCK_WRITE)
			tell(self, &request);
		return;
	}
	if (!recall(self, open, &old))
		return;
	if (!old.request.error && tapped->fields[ERROR])
		old.request.error = (int32_t)tapped->fields[ERROR]->i;
	if (extent.count < old.extent.count) {
		old.extent.first += extent.count;
		old.extent.count -= extent.count;
		put_in_flight(self, old.extent, old.request);
	} else {
		old.request.end_ns = self->pass.machine->now_ns;
		tell(self, &old.request);
	}
}

static void on_dumped_disk(void *context, const struct tml_tapped *tapped)
{
	struct tml_block_pass *self = context;
	struct tml_machine *m = self->pass.machine;
	const union tml_value *device = tapped->fields[DEVICE], *text = tapped->fields[DISK_NAME];
	uint32_t name = device && text ? tml_machine_intern(m, tml_value_text(text)) : 0;
	if (name)
		tml_machine_ensure(m, tml_map_set(&self->disk_names, (uint32_t)device->u, name));
}

/** A request may complete on any CPU, so a hole on any puts them all in doubt. */
void tml_block_on_hole(void *pass, int32_t cpu)
{
	(void)cpu;
	tml_block_finish(pass);
}

void tml_block_finish(struct tml_block_pass *self)
{
	while (!TAILQ_EMPTY(&self->open)) {
		struct tml_open_request old = take(self, TAILQ_FIRST(&self->open));
		if (old.stage == ISSUED)
			tell(self, &old.request);
		if (old.stage != QUEUED) {
			old.stage = LOST;
			add(self, old);
		}
	}
}

bool tml_block_has_open_pairs(const struct tml_pass *pass)
{
	const struct tml_block_pass *self = (const struct tml_block_pass *)pass;
	for (const struct tml_open_request *open = TAILQ_FIRST(&self->open); open;
	     open = TAILQ_NEXT(open, link)) {
		if (open->stage == ISSUED && is_allowed(pass, &open->request))
			return true;
	}
	return false;
}

/** Returns one without `on_event` if the class is of no use. */
static struct tml_tap tap_for(const struct tml_event_class *class)
{
	static const struct {
		const char *name;
		void (*on_event)(void *context, const struct tml_tapped *tapped);
	} handlers[] = {
		{ "block_getrq", on_allocate },	      { "block_rq_insert", on_insert },
		{ "block_rq_issue", on_issue },	      { "block_rq_requeue", on_requeue },
		{ "block_rq_complete", on_complete },
	};
	const char *name = tml_tracepoint_name(class);
	if (strcmp(name, "lttng_statedump_block_device") == 0)
		return (struct tml_tap){ on_dumped_disk,
					 .fields = { { .name = "dev" },
						     { "diskname", TML_TAP_TEXT } } };
	struct tml_tap tap = { .fields = {
				       [DEVICE].name = "dev",
				       [SECTOR].name = "sector",
				       [SECTOR_COUNT].name = "nr_sector",
				       [OP_BITS].name = "rwbs",
				       [OP_LETTERS] = { "rwbs", TML_TAP_TEXT },
				       [ERROR].name = "error",
				       [TID].name = "tid",
				       [PID] = { "pid", TML_TAP_CONTEXT },
				       [COMM] = { "comm", TML_TAP_TEXT },
				       [FLAGS] = { "common_flags", TML_TAP_CONTEXT },
			       } };
	for (size_t i = 0; i < TML_COUNT(handlers); i++) {
		if (strcmp(name, handlers[i].name) == 0)
			tap.on_event = handlers[i].on_event;
	}
	if (!tml_tap_find_field(class, tap.fields[ERROR]).type)
		tap.fields[ERROR].name = "errors"; // before Linux 4.12
	if (!tml_tap_find_field(class, tap.fields[TID]).type)
		tap.fields[TID].kind = TML_TAP_CONTEXT;
	tap.required =
		tml_tap_find_field(class, tap.fields[OP_LETTERS]).type ? OP_BITS : OP_BITS + 1;
	return tap;
}

struct tml_error *tml_block_attach(struct tml_pass *pass)
{
	struct tml_block_pass *self = (struct tml_block_pass *)pass;
	TAILQ_INIT(&self->open);
	TAILQ_INIT(&self->lost);
	for (size_t i = 0; i < pass->source->class_count; i++) {
		struct tml_tap tap = tap_for(&pass->source->classes[i]);
		if (!tap.on_event)
			continue;
		tap.context = self;
		self->has_inserts |= tap.on_event == on_insert;
		TML_TRY(tml_machine_tap(pass->machine, pass->source, i, &tap));
	}
	return NULL;
}

void tml_block_deinit(struct tml_pass *pass)
{
	struct tml_block_pass *self = (struct tml_block_pass *)pass;
	tdestroy(self->queued, free);
	tdestroy(self->issued, free);
	tml_map_deinit(&self->disk_names);
	tml_process_list_deinit(&self->processes);
}

struct tml_cell *tml_block_cells(const struct tml_block_pass *self, uint32_t device,
				 enum tml_block_op op, struct tml_cell *cells)
{
	static const char *const op_names[] = { "read", "write", "discard", "flush", "other" };
	char numbers[24];
	snprintf(numbers, sizeof(numbers), "%" PRIu32 ":%" PRIu32, device >> MINOR_BITS,
		 device & ((1U << MINOR_BITS) - 1));
	*cells++ = tml_rows_copy(self->pass.rows, tml_text_of(numbers));
	*cells++ = tml_name_cell(&self->pass, (uint32_t)tml_map_get(&self->disk_names, device));
	*cells++ = tml_cell_string(op_names[op]);
	return cells;
}
