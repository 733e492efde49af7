/** Cutting a data file into extents: the places where reading can start. */
#pragma once

#include "read/ctf/packet.h"

/** One or more packets in a row, with any damage that follows them. */
struct tml_ctf_extent {
	const struct tml_file *file;
	uint64_t offset, end;
	uint64_t last_packet;  /**< Its offset. Losses are counted from that packet's totals. */
	uint64_t begin_cycles; /**< Of its first packet. */
	/** Equal for copies of one packet, even cut at different lengths. 0 if not known. */
	uint64_t fingerprint;
};

struct tml_ctf_extents {
	TML_VEC(struct tml_ctf_extent) list;
};

/**
 * Appends extents that cover all of @p file, by hopping from one packet's head to the next. Damage
 * is left for a walker to find.
 * @param granule An extent takes in packets until it has so many bytes. It bounds their number.
 * @param[out] ret_first The file's first sound packet. Its `channel` is NULL if there is none.
 */
struct tml_error *tml_ctf_extents_hop(struct tml_ctf_head_reader *reader,
				      const struct tml_file *file, uint64_t granule,
				      struct tml_ctf_extents *extents,
				      struct tml_ctf_packet *ret_first);

/** Sets @p ret to whether @p index is LTTng's index of one packet or more. */
struct tml_error *tml_ctf_index_lists_packets(const struct tml_file *index, bool *ret);

/**
 * Appends them from LTTng's packet index, with two reads of @p file. If the index does not fit the
 * file, it appends nothing and sets `ret_first->channel` to NULL.
 */
struct tml_error *tml_ctf_extents_from_index(struct tml_ctf_head_reader *reader,
					     const struct tml_file *file,
					     const struct tml_file *index, uint64_t granule,
					     struct tml_ctf_extents *extents,
					     struct tml_ctf_packet *ret_first);
