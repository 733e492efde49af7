#include "record/sample/rings.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "record/counter.h"

enum {
	WORD = sizeof(uint64_t),
	MAX_RECORD_SIZE = 1 << 16,
	LEAST_SIZE = 2 * MAX_RECORD_SIZE,
	UNLIMITED_SIZE = 512 << 10, // what anybody may lock on each CPU, by default
	CHAIN_SIZE = 2 << 20,
	COPY_SIZE = 8 << 20,
	TOTAL_SIZE = 128 << 20,
};

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

/**
 * The ring belongs to an idle event on our own thread. One on the target would hang up when its
 * thread ends, while the other threads still write.
 */
static struct tml_error *open_owner(uint32_t cpu, size_t size, int *ret)
{
	struct tml_counter_spec spec = {
		"a buffer for samples",
		{ .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_DUMMY,
		  .disabled = 1,
		  .exclude_kernel = 1,
		  .use_clockid = 1,
		  .clockid = CLOCK_MONOTONIC,
		  .watermark = 1,
		  .wakeup_watermark = (uint32_t)(size / 4) },
		.cpu = (int)cpu,
		.leader_fd = -1,
	};
	return tml_counter_open(&spec, ret);
}

static void close_each(struct tml_rings *rings)
{
	for (; rings->count; rings->count--) {
		struct tml_ring *ring = &rings->list[rings->count - 1];
		if (ring->control)
			munmap(ring->control, page_size() + rings->word_count * WORD);
		tml_close(&ring->fd);
	}
}

/** Sets @p ret_errno if a ring of that size cannot be mapped. */
static struct tml_error *open_each(struct tml_rings *rings, struct tml_cpus cpus, size_t size,
				   int *ret_errno)
{
	close_each(rings);
	rings->word_count = size / WORD;
	*ret_errno = 0;
	for (size_t i = 0; i < cpus.count; i++) {
		struct tml_ring *ring = &rings->list[rings->count++];
		*ring = (struct tml_ring){ .fd = -1 };
		TML_TRY(open_owner(cpus.ids[i], size, &ring->fd));
		char *memory = mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED,
				    ring->fd, 0);
		if (memory == MAP_FAILED) {
			*ret_errno = errno;
			break;
		}
		ring->control = (void *)memory;
		ring->words = (void *)(memory + page_size());
		rings->polled[i] = (struct pollfd){ .fd = ring->fd, .events = POLLIN };
	}
	return NULL;
}

struct tml_error *tml_rings_open(struct tml_rings *rings, const struct tml_sample_plan *plan)
{
	rings->list = calloc(plan->cpus.count, sizeof(*rings->list));
	rings->polled = calloc(plan->cpus.count, sizeof(*rings->polled));
	rings->unwrapped = malloc(MAX_RECORD_SIZE);
	if (!rings->list || !rings->polled || !rings->unwrapped)
		return tml_error_nomem();
	size_t size = plan->copy_size ? COPY_SIZE : CHAIN_SIZE;
	while (size > UNLIMITED_SIZE && size * plan->cpus.count > TOTAL_SIZE)
		size /= 2;
	int errnum = 0;
	for (; size >= LEAST_SIZE; size /= 2) {
		TML_TRY(open_each(rings, plan->cpus, size, &errnum));
		if (!errnum)
			return NULL;
	}
	return tml_error_suffix(tml_error_os(errnum, "cannot lock memory for samples"),
				"; end your other recordings, or raise 'ulimit -l' or "
				"kernel.perf_event_mlock_kb");
}

static uint64_t word_at(const struct tml_rings *rings, const struct tml_ring *ring, size_t index)
{
	return ring->words[(ring->tail + index) & (rings->word_count - 1)];
}

static void peek(const struct tml_rings *rings, struct tml_ring *ring)
{
	ring->next_ns =
		ring->tail == ring->head
			? UINT64_MAX
			: word_at(rings, ring, tml_record_time_index(word_at(rings, ring, 0)));
}

static struct tml_words first_record(struct tml_rings *rings, const struct tml_ring *ring)
{
	size_t count = tml_record_header(word_at(rings, ring, 0)).size / WORD;
	size_t start = ring->tail & (rings->word_count - 1), room = rings->word_count - start;
	if (tml_likely(count <= room))
		return (struct tml_words){ ring->words + start, count };
	memcpy(rings->unwrapped, ring->words + start, room * WORD);
	memcpy(rings->unwrapped + room, ring->words, (count - room) * WORD);
	return (struct tml_words){ rings->unwrapped, count };
}

/** Returns the ring with the earliest record, and lowers @p limit_ns to the others' earliest. */
static size_t find_earliest(const struct tml_rings *rings, uint64_t *limit_ns)
{
	size_t best = 0;
	for (size_t i = 1; i < rings->count; i++) {
		uint64_t own_ns = rings->list[i].next_ns, best_ns = rings->list[best].next_ns;
		*limit_ns = TML_MIN(*limit_ns, TML_MAX(own_ns, best_ns));
		if (own_ns < best_ns)
			best = i;
	}
	return best;
}

static void find_head(const struct tml_rings *rings, struct tml_ring *ring)
{
	uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) / WORD;
	// The kernel has had at least the room that the earlier tail left it.
	if (head != ring->head)
		ring->may_have_overflowed =
			head - ring->earlier_tail + MAX_RECORD_SIZE / WORD >= rings->word_count;
	ring->head = head;
	ring->earlier_tail = ring->tail;
}

struct tml_error *tml_rings_drain(struct tml_rings *rings, uint64_t end_ns,
				  tml_record_handler *handle, void *context)
{
	for (struct tml_ring *ring = rings->list; ring < rings->list + rings->count; ring++) {
		find_head(rings, ring);
		peek(rings, ring);
	}
	for (;;) {
		uint64_t limit_ns = end_ns;
		size_t index = find_earliest(rings, &limit_ns);
		struct tml_ring *ring = &rings->list[index];
		if (ring->next_ns >= end_ns)
			return NULL;
		do {
			struct tml_words record = first_record(rings, ring);
			TML_TRY(handle(context, index, record));
			ring->tail += record.count;
			peek(rings, ring);
		} while (ring->next_ns < limit_ns);
		__atomic_store_n(&ring->control->data_tail, ring->tail * WORD, __ATOMIC_RELEASE);
	}
}

void tml_rings_close(struct tml_rings *rings)
{
	close_each(rings);
	free(TML_TAKE(rings->list));
	free(TML_TAKE(rings->polled));
	free(TML_TAKE(rings->unwrapped));
}
