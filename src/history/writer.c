#include "history/writer.h"

#include <assert.h>

#include "base/arena.h"
#include "base/vec.h"
#include "history/history.h"
#include "history/packer.h"

enum {
	DEFAULT_SEGMENT_SIZE = 2 << 20,
	// A segment repeats every live track's value, so it must grow with their number.
	SEGMENT_SIZE_PER_TRACK = 32,
	MIN_CHUNK_SIZE = 64,
	MAX_CHUNK_SIZE = TML_MAX_BLOCK_SIZE,
	SLAB_SIZE = 1 << 16,
	CHANGE_ROOM = 2 * TML_PVARINT_ROOM,
};

/** A block in memory. */
struct chunk {
	struct chunk *next;
	int64_t start_ns;
	uint64_t start_value;
	uint16_t size;	    // with this head
	uint16_t used_size; // of `changes`; set when the chunk is left
	uint8_t changes[];
};

struct track {
	struct tml_track public;
	uint64_t key;
	struct chunk *first; // in the open segment, if it changed there
	union {
		struct chunk *last;
		struct track *next_free;
	};
	uint64_t serial : 63; // orders the successive holders of a key
	uint64_t is_released : 1;
};

struct tml_history_writer {
	struct tml_packer *packer;
	size_t segment_size;
	int64_t start_ns; // of the open segment
	size_t held_size; // of the chunks and tracks that it has added

	// Chunks are cut from slabs, which each segment uses again.
	TML_VEC(uint8_t *) slabs;
	size_t slabs_used;
	size_t slab_room; // at the end of the last one used

	TML_VEC(struct track *) old_tracks; // from earlier segments, by key
	TML_VEC(struct track *) new_tracks;
	struct tml_arena track_arena;
	struct track *free_tracks;
	uint64_t next_serial;

	// Once memory has run short, changes go here and nothing more is written.
	bool is_short_of_memory;
	struct track stand_in;
	uint8_t void_change[CHANGE_ROOM];

	bool is_finished;
};

static struct track *track_of(struct tml_track *track)
{
	return TML_CONTAINER(track, struct track, public);
}

struct tml_track *tml_track_open(struct tml_history_writer *writer, uint64_t key)
{
	struct track *track = writer->free_tracks;
	if (track)
		writer->free_tracks = track->next_free;
	else
		track = tml_arena_alloc(&writer->track_arena, sizeof(*track));
	if (!track || !tml_vec_push(&writer->new_tracks, track)) {
		writer->is_short_of_memory = true;
		return &writer->stand_in.public;
	}
	*track = (struct track){ .key = key, .serial = writer->next_serial++ };
	writer->held_size += sizeof(*track);
	return &track->public;
}

void tml_track_release(struct tml_history_writer *writer, struct tml_track *track, int64_t time_ns)
{
	tml_track_set(writer, track, time_ns, 0);
	track_of(track)->is_released = true;
}

static TML_COLD bool add_slab(struct tml_history_writer *writer)
{
	if (writer->slabs_used == writer->slabs.count) {
		uint8_t *slab = aligned_alloc(MIN_CHUNK_SIZE, SLAB_SIZE);
		if (!slab || !tml_vec_push(&writer->slabs, slab)) {
			free(slab);
			return false;
		}
	}
	writer->slabs_used++;
	writer->slab_room = SLAB_SIZE;
	return true;
}

static struct chunk *new_chunk(struct tml_history_writer *writer, size_t size)
{
	if (size > writer->slab_room && !add_slab(writer))
		return NULL;
	uint8_t *start = writer->slabs.data[writer->slabs_used - 1] + SLAB_SIZE - writer->slab_room;
	writer->slab_room -= size;
	writer->held_size += size;
	struct chunk *chunk = (struct chunk *)start;
	chunk->next = NULL;
	chunk->size = (uint16_t)size;
	return chunk;
}

static void leave_chunk(struct track *track)
{
	track->last->used_size = (uint16_t)(track->public.next - track->last->changes);
}

void tml_track_extend(struct tml_history_writer *writer, struct tml_track *track, int64_t time_ns)
{
	struct track *self = track_of(track);
	size_t size = self->first ? TML_MIN(2 * self->last->size, MAX_CHUNK_SIZE) : MIN_CHUNK_SIZE;
	struct chunk *chunk = writer->is_short_of_memory ? NULL : new_chunk(writer, size);
	if (!chunk) {
		writer->is_short_of_memory = true;
		track->next = track->limit = writer->void_change;
		return;
	}
	if (self->first) {
		leave_chunk(self);
		self->last->next = chunk;
	} else {
		self->first = chunk;
		// A segment starts all null, so only other values need be stated from its start.
		track->changed_ns = track->value ? writer->start_ns : time_ns;
	}
	self->last = chunk;
	chunk->start_ns = track->changed_ns;
	chunk->start_value = track->value;
	track->next = chunk->changes;
	track->limit = (uint8_t *)chunk + size - CHANGE_ROOM + 1;
}

static struct tml_error *pack_track(struct tml_history_writer *writer, struct track *track)
{
	if (!track->first) {
		struct tml_block block = { .start = { track->key, writer->start_ns },
					   .value = track->public.value };
		return block.value ? tml_packer_add(writer->packer, &block) : NULL;
	}
	leave_chunk(track);
	for (const struct chunk *chunk = TML_TAKE(track->first); chunk; chunk = chunk->next) {
		struct tml_block block = { { track->key, chunk->start_ns },
					   chunk->start_value,
					   chunk->changes,
					   chunk->used_size };
		TML_TRY(tml_packer_add(writer->packer, &block));
	}
	track->public.next = track->public.limit = NULL;
	return NULL;
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = *(struct track *const *)left, *b = *(struct track *const *)right;
	return a->key != b->key ? TML_COMPARE(a->key, b->key) : TML_COMPARE(a->serial, b->serial);
}

/** Sorts only the new tracks, and merges them into the old from the back. */
static bool merge_tracks(struct tml_history_writer *writer)
{
	size_t old_count = writer->old_tracks.count, new_count = writer->new_tracks.count;
	if (!tml_vec_reserve(&writer->old_tracks, old_count + new_count))
		return false;
	tml_vec_sort(&writer->new_tracks, compare_tracks);
	writer->old_tracks.count += new_count;
	writer->new_tracks.count = 0;
	struct track **old = writer->old_tracks.data, **new = writer->new_tracks.data;
	while (new_count) {
		size_t last = old_count + new_count - 1;
		bool is_old_last = old_count && old[old_count - 1]->key > new[new_count - 1]->key;
		old[last] = is_old_last ? old[--old_count] : new[--new_count];
	}
	return true;
}

static struct tml_error *write_segment(struct tml_history_writer *writer)
{
	if (writer->is_short_of_memory || !merge_tracks(writer))
		return tml_error_nomem();
	size_t live_count = 0;
	for (size_t i = 0; i < writer->old_tracks.count; i++) {
		struct track *track = writer->old_tracks.data[i];
		TML_TRY(pack_track(writer, track));
		if (track->is_released) {
			track->next_free = writer->free_tracks;
			writer->free_tracks = track;
		} else {
			writer->old_tracks.data[live_count++] = track;
		}
	}
	writer->old_tracks.count = live_count;
	writer->held_size = writer->slabs_used = writer->slab_room = 0;
	return tml_packer_end_segment(writer->packer, writer->start_ns);
}

struct tml_error *tml_history_writer_advance(struct tml_history_writer *writer, int64_t time_ns)
{
	size_t due_size =
		TML_MAX(writer->segment_size, writer->old_tracks.count * SEGMENT_SIZE_PER_TRACK);
	if (writer->held_size < due_size && !writer->is_short_of_memory)
		return NULL;
	TML_TRY(write_segment(writer));
	writer->start_ns = time_ns;
	return NULL;
}

struct tml_error *tml_history_put_part(struct tml_history_writer *writer, struct tml_text bytes,
				       struct tml_extent *ret)
{
	return tml_packer_put_part(writer->packer, bytes, ret);
}

struct tml_error *tml_history_writer_finish(struct tml_history_writer *writer,
					    struct tml_text appendix)
{
	writer->is_finished = true;
	TML_TRY(write_segment(writer));
	return tml_packer_finish(writer->packer, appendix);
}

static void writer_deinit(struct tml_history_writer *writer)
{
	tml_vec_each(slab, &writer->slabs)
		free(*slab);
	tml_vec_deinit(&writer->slabs);
	tml_vec_deinit(&writer->old_tracks);
	tml_vec_deinit(&writer->new_tracks);
	tml_arena_deinit(&writer->track_arena);
}

struct tml_error *tml_history_write(const struct tml_history_spec *spec, struct tml_packer *packer)
{
	TML_AUTO(writer_deinit)
	struct tml_history_writer writer = {
		.packer = packer,
		.segment_size = spec->segment_size ? spec->segment_size : DEFAULT_SEGMENT_SIZE,
		.start_ns = INT64_MIN,
	};
	TML_TRY(spec->build(spec->context, &writer));
	assert(writer.is_finished);
	return NULL;
}
