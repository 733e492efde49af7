#include "history/writer.h"

#include <assert.h>

#include "base/arena.h"
#include "base/vec.h"
#include "history/history.h"
#include "history/packer.h"

enum {
	// A segment repeats every value that is not null, so it must grow with their number.
	SEGMENT_SIZE_PER_VALUE = 16,
	MIN_CHUNK_SIZE = 64,
	MAX_CHUNK_SIZE = TML_MAX_BLOCK_SIZE,
	MAX_HELD_SIZE = INT32_MAX, // so that offsets and orders fit their fields
};

/**
 * A chunk is a block in memory: when it starts, counted from the segment's start; its first value;
 * its changes; and at its very end, this. It goes by the offset of this.
 */
struct tail {
	int64_t changed_ns;
	uint32_t next_chunk;  // the track's last chunk leads to its first
	uint16_t room;	      // all that is before the tail
	uint16_t unused_room; // set when the chunk is left
};

enum {
	// Once memory has run short, changes go to the first chunk, which is never read.
	VOID_CHUNK = MIN_CHUNK_SIZE - sizeof(struct tail)
};

struct family {
	union {
		uint64_t first_key;
		struct family *next_free;
	};
	uint32_t key_step;
	uint32_t order : 28; // among the new ones, for the successive holders of a key
	uint32_t count : 3;
	uint32_t is_released : 1;
	struct tml_track tracks[];
};

struct writer {
	struct tml_history_writer public;
	size_t chunks_size, chunks_capacity;

	struct tml_packer *packer;
	size_t segment_size;
	int64_t start_ns;   // of the open segment
	size_t held_size;   // of the chunks and families that it has added
	size_t value_count; // that it started with

	TML_VEC(struct family *) old_families; // from earlier segments, by key
	TML_VEC(struct family *) new_families;
	struct tml_arena family_arena;
	struct family *free_families[TML_MAX_FAMILY_SIZE + 1]; // by their count

	bool is_short_of_memory;
	struct tml_track stand_ins[TML_MAX_FAMILY_SIZE];

	bool is_finished;
};

static struct writer *writer_of(struct tml_history_writer *writer)
{
	return TML_CONTAINER(writer, struct writer, public);
}

static struct tail *tail_of(const struct writer *self, uint32_t chunk)
{
	return (struct tail *)(self->public.chunks + chunk);
}

/** Counts @p size more bytes for the open segment. False if memory is or was short. */
static bool hold(struct writer *self, size_t size)
{
	self->held_size += size;
	self->is_short_of_memory |= self->held_size > MAX_HELD_SIZE;
	return !self->is_short_of_memory;
}

struct tml_track *tml_tracks_open(struct tml_history_writer *writer, uint64_t first_key,
				  uint32_t key_step, size_t count)
{
	assert(count && count <= TML_MAX_FAMILY_SIZE);
	struct writer *self = writer_of(writer);
	struct family *family = self->free_families[count];
	size_t size = sizeof(*family) + count * sizeof(*family->tracks);
	if (family)
		self->free_families[count] = family->next_free;
	else
		family = tml_arena_alloc(&self->family_arena, size);
	if (!family || !hold(self, size) || !tml_vec_push(&self->new_families, family)) {
		self->is_short_of_memory = true;
		return self->stand_ins;
	}
	*family = (struct family){
		{ first_key }, key_step, self->new_families.count, .count = count
	};
	return memset(family->tracks, 0, count * sizeof(*family->tracks));
}

void tml_tracks_release(struct tml_history_writer *writer, struct tml_track *tracks,
			int64_t time_ns)
{
	if (tracks == writer_of(writer)->stand_ins)
		return;
	struct family *family = TML_CONTAINER(tracks, struct family, tracks);
	for (size_t i = 0; i < family->count; i++)
		tml_track_set(writer, &tracks[i], time_ns, 0);
	family->is_released = true;
}

static bool reserve_chunks(struct writer *self, size_t size)
{
	return size <= self->chunks_capacity ||
	       tml_vec_grow(&self->public.chunks, &self->chunks_capacity, size, 1);
}

/** Returns 0 if memory is short. */
static uint32_t new_chunk(struct writer *self, size_t size)
{
	if (!hold(self, size) || !reserve_chunks(self, self->chunks_size + size))
		return 0;
	self->chunks_size += size;
	uint32_t chunk = (uint32_t)(self->chunks_size - sizeof(struct tail));
	*tail_of(self, chunk) = (struct tail){ .next_chunk = chunk,
					       .room = (uint16_t)(size - sizeof(struct tail)) };
	return chunk;
}

static void leave_chunk(const struct writer *self, const struct tml_track *track)
{
	tail_of(self, track->end)->unused_room = (uint16_t)(track->end - track->next);
}

static size_t next_chunk_size(const struct writer *self, const struct tml_track *track)
{
	if (!track->end)
		return MIN_CHUNK_SIZE;
	return TML_MIN(2 * (tail_of(self, track->end)->room + sizeof(struct tail)), MAX_CHUNK_SIZE);
}

void tml_track_extend(struct tml_history_writer *writer, struct tml_track *track, int64_t time_ns)
{
	struct writer *self = writer_of(writer);
	uint32_t chunk = new_chunk(self, next_chunk_size(self, track));
	if (!chunk) {
		self->is_short_of_memory = true;
		track->next = 0;
		track->end = VOID_CHUNK;
		return;
	}
	struct tail *tail = tail_of(self, chunk);
	if (track->end) {
		struct tail *last = tail_of(self, track->end);
		leave_chunk(self, track);
		tail->changed_ns = last->changed_ns;
		tail->next_chunk = last->next_chunk;
		last->next_chunk = chunk;
	} else {
		// A segment starts all null, so only other values need be stated from its start.
		tail->changed_ns = track->value ? self->start_ns : time_ns;
	}
	uint8_t *out = tml_pvarint_put((uint8_t *)tail - tail->room,
				       (uint64_t)tail->changed_ns - (uint64_t)self->start_ns);
	track->next = (uint32_t)(tml_pvarint_put(out, track->value) - writer->chunks);
	track->end = chunk;
}

static struct tml_error *pack_chunk(const struct writer *self, uint64_t key, uint32_t chunk)
{
	const struct tail *tail = tail_of(self, chunk);
	struct tml_block block = { .start.key = key, .changes = (uint8_t *)tail - tail->room };
	block.start.time_ns = (int64_t)((uint64_t)self->start_ns + tml_pvarint_get(&block.changes));
	block.value = tml_pvarint_get(&block.changes);
	block.size = (size_t)((uint8_t *)tail - tail->unused_room - block.changes);
	return tml_packer_add(self->packer, &block);
}

static struct tml_error *pack_track(struct writer *self, uint64_t key, struct tml_track *track)
{
	self->value_count += track->value != 0;
	if (!track->end) {
		struct tml_block block = { .start = { key, self->start_ns },
					   .value = track->value };
		return block.value ? tml_packer_add(self->packer, &block) : NULL;
	}
	leave_chunk(self, track);
	uint32_t chunk = track->end;
	do {
		chunk = tail_of(self, chunk)->next_chunk;
		TML_TRY(pack_chunk(self, key, chunk));
	} while (chunk != track->end);
	track->next = track->end = 0;
	return NULL;
}

/** Packs the successive holders of the same keys. */
static struct tml_error *pack_families(struct writer *self, struct family **holders, size_t count)
{
	for (size_t member = 0; member < holders[0]->count; member++) {
		uint64_t key = holders[0]->first_key + member * holders[0]->key_step;
		for (size_t i = 0; i < count; i++)
			TML_TRY(pack_track(self, key, &holders[i]->tracks[member]));
	}
	return NULL;
}

static int compare_families(const void *left, const void *right)
{
	const struct family *a = *(struct family *const *)left, *b = *(struct family *const *)right;
	return a->first_key != b->first_key ? TML_COMPARE(a->first_key, b->first_key)
					    : TML_COMPARE(a->order, b->order);
}

/** Sorts only the new families, and merges them into the old from the back. */
static bool merge_families(struct writer *self)
{
	size_t old_count = self->old_families.count, new_count = self->new_families.count;
	if (!tml_vec_reserve(&self->old_families, old_count + new_count))
		return false;
	tml_vec_sort(&self->new_families, compare_families);
	self->old_families.count += new_count;
	self->new_families.count = 0;
	struct family **old = self->old_families.data, **new = self->new_families.data;
	while (new_count) {
		size_t last = old_count + new_count - 1;
		bool is_old_last =
			old_count && old[old_count - 1]->first_key > new[new_count - 1]->first_key;
		old[last] = is_old_last ? old[--old_count] : new[--new_count];
	}
	return true;
}

static void forget_released(struct writer *self)
{
	size_t live_count = 0;
	tml_vec_each(each, &self->old_families) {
		struct family *family = *each;
		if (family->is_released) {
			family->next_free = self->free_families[family->count];
			self->free_families[family->count] = family;
		} else {
			self->old_families.data[live_count++] = family;
		}
	}
	self->old_families.count = live_count;
}

static struct tml_error *write_segment(struct writer *self)
{
	if (self->is_short_of_memory || !merge_families(self))
		return tml_error_nomem();
	self->value_count = 0;
	struct family **all = self->old_families.data;
	for (size_t first = 0, end = 0; first < self->old_families.count; first = end) {
		while (end < self->old_families.count &&
		       all[end]->first_key == all[first]->first_key)
			end++;
		TML_TRY(pack_families(self, all + first, end - first));
	}
	forget_released(self);
	self->held_size = 0;
	self->chunks_size = MIN_CHUNK_SIZE;
	return tml_packer_end_segment(self->packer, self->start_ns);
}

struct tml_error *tml_history_writer_advance(struct tml_history_writer *writer, int64_t time_ns)
{
	struct writer *self = writer_of(writer);
	size_t due_size = TML_MAX(self->segment_size, self->value_count * SEGMENT_SIZE_PER_VALUE);
	if (self->held_size < due_size && !self->is_short_of_memory)
		return NULL;
	TML_TRY(write_segment(self));
	self->start_ns = time_ns;
	return NULL;
}

struct tml_error *tml_history_put_part(struct tml_history_writer *writer, struct tml_text bytes,
				       struct tml_extent *ret)
{
	return tml_packer_put_part(writer_of(writer)->packer, bytes, ret);
}

struct tml_error *tml_history_writer_finish(struct tml_history_writer *writer,
					    struct tml_text appendix)
{
	struct writer *self = writer_of(writer);
	self->is_finished = true;
	TML_TRY(write_segment(self));
	return tml_packer_finish(self->packer, appendix);
}

static void writer_deinit(struct writer *self)
{
	free(self->public.chunks);
	tml_vec_deinit(&self->old_families);
	tml_vec_deinit(&self->new_families);
	tml_arena_deinit(&self->family_arena);
}

struct tml_error *tml_history_write(const struct tml_history_spec *spec, struct tml_packer *packer)
{
	TML_AUTO(writer_deinit)
	struct writer self = {
		.chunks_size = MIN_CHUNK_SIZE,
		.packer = packer,
		.segment_size = tml_segment_size(spec),
		.start_ns = INT64_MIN,
	};
	if (!reserve_chunks(&self, self.chunks_size))
		return tml_error_nomem();
	*tail_of(&self, VOID_CHUNK) = (struct tail){ 0 };
	TML_TRY(spec->build(spec->context, &self.public));
	assert(self.is_finished);
	return NULL;
}
