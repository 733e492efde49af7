#include "history/pyramid/piece.h"

void tml_poll_trim(struct tml_poll *poll)
{
	if (poll->count <= TML_PIECE_SHARES)
		return;
	for (size_t i = 0; i <= TML_PIECE_SHARES; i++) {
		struct tml_share *best = &poll->shares[tml_poll_best(poll, i)], share = *best;
		*best = poll->shares[i];
		poll->shares[i] = share;
	}
	poll->count = TML_PIECE_SHARES;
	for (size_t i = 0; i < TML_PIECE_SHARES; i++)
		poll->shares[i].ns -= poll->shares[TML_PIECE_SHARES].ns;
}

static void merge_states(struct tml_piece *pieces, size_t count)
{
	struct tml_poll poll;
	poll.count = 0;
	uint64_t loud_ns = 0;
	for (const struct tml_piece *piece = pieces; piece < pieces + count; piece++) {
		loud_ns += piece->loud_ns;
		for (size_t i = 0; i < piece->share_count; i++)
			tml_poll_add(&poll, piece->shares[i]);
	}
	tml_poll_trim(&poll);
	pieces->loud_ns = loud_ns;
	pieces->share_count = (uint8_t)poll.count;
	for (size_t i = 0; i < poll.count; i++)
		pieces->shares[i] = poll.shares[i];
}

void tml_pieces_merge(enum tml_piece_kind kind, struct tml_piece *pieces, size_t count)
{
	if (kind == TML_PIECE_STATE)
		merge_states(pieces, count);
	for (const struct tml_piece *piece = pieces + 1; piece < pieces + count; piece++) {
		pieces->end_ns = TML_MAX(pieces->end_ns, tml_piece_last(piece) + 1);
		if (kind == TML_PIECE_LEVEL) {
			pieces->min = TML_MIN(pieces->min, piece->min);
			pieces->max = TML_MAX(pieces->max, piece->max);
		} else if (kind == TML_PIECE_MARK) {
			pieces->count += piece->count;
		} else if (kind == TML_PIECE_RATE) {
			tml_mean_add(&pieces->mean, piece->mean);
		}
	}
	pieces->is_merged = true;
}

/** With its bytes reversed, a round number is a small one. */
static uint8_t *put_real(uint8_t *out, double real)
{
	uint64_t bits;
	memcpy(&bits, &real, sizeof(bits));
	return tml_pvarint_put(out, __builtin_bswap64(bits));
}

static double get_real(const uint8_t **pos)
{
	uint64_t bits = __builtin_bswap64(tml_pvarint_get(pos));
	double real;
	memcpy(&real, &bits, sizeof(real));
	return real;
}

static uint8_t *put_shares(uint8_t *out, const struct tml_piece *piece)
{
	uint64_t rest_ns = tml_elapsed(piece->start_ns, piece->end_ns) - piece->loud_ns;
	out = tml_pvarint_put(out, rest_ns * TML_PIECE_SHARES + piece->share_count - 1);
	for (size_t i = 0; i < piece->share_count; i++) {
		out = tml_pvarint_put(out, piece->shares[i].value);
		out = tml_pvarint_put(out, piece->shares[i].ns);
	}
	return out;
}

static void get_shares(const uint8_t **pos, const uint8_t *end, struct tml_piece *piece)
{
	uint64_t head = tml_pvarint_get(pos);
	piece->loud_ns = tml_elapsed(piece->start_ns, piece->end_ns) - head / TML_PIECE_SHARES;
	piece->share_count = head % TML_PIECE_SHARES + 1;
	for (size_t i = 0; i < piece->share_count && *pos <= end; i++) {
		piece->shares[i].value = tml_pvarint_get(pos);
		piece->shares[i].ns = tml_pvarint_get(pos);
	}
}

static uint8_t *put_mean(uint8_t *out, const struct tml_piece *piece)
{
	uint64_t gaps_ns = tml_elapsed(piece->start_ns, piece->end_ns) - piece->mean.ns;
	out = put_real(out, piece->mean.rate);
	return piece->is_merged ? tml_pvarint_put(out, gaps_ns) : out;
}

static void get_mean(const uint8_t **pos, struct tml_piece *piece)
{
	piece->mean.rate = get_real(pos);
	piece->mean.ns = tml_elapsed(piece->start_ns, piece->end_ns) -
			 (piece->is_merged ? tml_pvarint_get(pos) : 0);
}

static uint8_t *put_mark(uint8_t *out, const struct tml_piece *piece)
{
	bool has_notes = !piece->is_merged && (piece->notes[0] || piece->notes[1]);
	out = tml_pvarint_put(out, piece->count << 1 | has_notes);
	for (size_t i = 0; has_notes && i < TML_COUNT(piece->notes); i++)
		out = tml_pvarint_put(out, piece->notes[i]);
	return out;
}

static void get_mark(const uint8_t **pos, struct tml_piece *piece)
{
	uint64_t head = tml_pvarint_get(pos);
	piece->count = head >> 1;
	for (size_t i = 0; i < TML_COUNT(piece->notes); i++)
		piece->notes[i] = head & 1 ? tml_pvarint_get(pos) : 0;
}

uint8_t *tml_piece_put(uint8_t *out, enum tml_piece_kind kind, const struct tml_piece *piece,
		       int64_t from_ns)
{
	// Most intervals start where the last one ended, and then no byte says so.
	bool has_gap = piece->start_ns != from_ns;
	uint64_t ns = tml_elapsed(piece->start_ns, piece->end_ns);
	out = tml_pvarint_put(out, ns << 2 | has_gap << 1 | piece->is_merged);
	if (has_gap)
		out = tml_pvarint_put(out, tml_zigzag(piece->start_ns - from_ns));
	if (kind == TML_PIECE_STATE)
		return piece->is_merged ? put_shares(out, piece)
					: tml_pvarint_put(out, piece->shares[0].value);
	if (kind == TML_PIECE_MARK)
		return put_mark(out, piece);
	if (kind == TML_PIECE_RATE)
		return put_mean(out, piece);
	out = put_real(out, piece->min);
	return piece->is_merged ? put_real(out, piece->max) : out;
}

/** Replaces @p piece by the one after it. False if that is malformed. */
static bool get_piece(const uint8_t **pos, const uint8_t *end, enum tml_piece_kind kind,
		      struct tml_piece *piece)
{
	uint64_t head = tml_pvarint_get(pos), start_ns = (uint64_t)piece->end_ns;
	if (head & 2)
		start_ns += (uint64_t)tml_unzigzag(tml_pvarint_get(pos));
	uint64_t end_ns = start_ns + (head >> 2);
	if (*pos >= end || start_ns > end_ns || end_ns > TML_PYRAMID_MAX_NS)
		return false;
	piece->start_ns = (int64_t)start_ns;
	piece->end_ns = (int64_t)end_ns;
	piece->is_merged = head & 1;
	if (kind == TML_PIECE_STATE && piece->is_merged) {
		get_shares(pos, end, piece);
	} else if (kind == TML_PIECE_STATE) {
		tml_piece_set_state(piece, tml_pvarint_get(pos));
	} else if (kind == TML_PIECE_MARK) {
		get_mark(pos, piece);
	} else if (kind == TML_PIECE_RATE) {
		get_mean(pos, piece);
	} else {
		piece->min = get_real(pos);
		piece->max = piece->is_merged ? get_real(pos) : piece->min;
	}
	return *pos <= end;
}

enum tml_pieces_outcome tml_pieces_visit(struct tml_text bytes, enum tml_piece_kind kind,
					 struct tml_range range, struct tml_piece_visitor visitor)
{
	const uint8_t *pos = (const uint8_t *)bytes.data, *end = pos + bytes.size;
	for (struct tml_piece piece = { 0 }; pos < end;) {
		if (!get_piece(&pos, end, kind, &piece))
			return TML_PIECES_MALFORMED;
		if (piece.start_ns >= range.end_ns || (tml_piece_last(&piece) >= range.begin_ns &&
						       !visitor.visit(visitor.context, &piece)))
			return TML_PIECES_ENOUGH;
	}
	return TML_PIECES_USED_UP;
}
