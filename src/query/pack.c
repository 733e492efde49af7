#include "query/pack.h"

#include "base/bytes.h"
#include "model/cell.h"

// The first byte of a key. An integer's also tells how many bytes follow, from 0 to 8.
enum {
	KEY_NEGATIVE = 0x1f, // less the count
	KEY_POSITIVE = 0x20, // plus the count
	KEY_REAL = 0x30,
	KEY_TEXT = 0x40,
	KEY_NULL = 0xff,
};

// A cell is its text if any, then a number (its value, or the text's size), then a tag with its
// kind and the number's size. So it is read from the end, and the keys before it need no skipping.
enum {
	CELL_NULL = 0xff,
	CELL_KIND_SHIFT = 4,
	CELL_SIZE_MASK = 0xf,
};

static inline unsigned significant_bytes(uint64_t value)
{
	return value ? 8 - (unsigned)__builtin_clzll(value) / 8 : 0;
}

/** Writes the lowest @p size bytes of @p value, the most significant first. */
static inline void put_bytes(struct tml_buf *buf, uint64_t value, unsigned size)
{
	char *out = tml_buf_reserve(buf, sizeof(value));
	if (!out || !size)
		return;
	value = htobe64(value << (64 - 8 * size));
	memcpy(out, &value, sizeof(value));
	buf->size += size;
}

static inline void put_integer_key(struct tml_buf *buf, __int128 value)
{
	unsigned size = significant_bytes((uint64_t)(value < 0 ? ~value : value));
	tml_buf_putc(buf, (char)(value < 0 ? KEY_NEGATIVE - size : KEY_POSITIVE + size));
	put_bytes(buf, (uint64_t)value, size);
}

static void put_real_key(struct tml_buf *buf, double value)
{
	const uint64_t sign = (uint64_t)1 << 63;
	uint64_t bits = 0; // for either zero
	if (value != 0)
		memcpy(&bits, &value, sizeof(bits));
	tml_buf_putc(buf, KEY_REAL);
	put_bytes(buf, bits & sign ? ~bits : bits | sign, sizeof(bits));
}

/** Among reals, a count goes by its nearest real, and then by the digits which that lacks. */
static void put_number_key(struct tml_buf *buf, const struct tml_cell *cell)
{
	bool is_count = cell->kind == TML_COLUMN_COUNT;
	put_real_key(buf, is_count ? (double)cell->u : cell->real);
	put_integer_key(buf, is_count ? cell->u : 0);
}

/** Two NULs end it, so a NUL within it has a 1 after it. */
static void put_text_key(struct tml_buf *buf, struct tml_text text)
{
	tml_buf_putc(buf, KEY_TEXT);
	for (const char *nul; (nul = memchr(text.data, '\0', text.size));) {
		size_t size = (size_t)(nul - text.data) + 1;
		tml_buf_put(buf, text.data, size);
		tml_buf_putc(buf, 1);
		text = (struct tml_text){ nul + 1, text.size - size };
	}
	tml_buf_put(buf, text.data, text.size);
	put_bytes(buf, 0, 2);
}

void tml_pack_key(struct tml_buf *buf, const struct tml_column *column, const struct tml_cell *cell,
		  bool is_descending)
{
	if (!cell->present) {
		tml_buf_putc(buf, (char)KEY_NULL);
		return;
	}
	size_t start = buf->size;
	enum tml_column_kind kind = tml_cell_kind(column, cell);
	if (column->kind == TML_COLUMN_NUMBER)
		put_number_key(buf, cell);
	else if (tml_kind_is_real(kind))
		put_real_key(buf, cell->real);
	else if (tml_kind_is_number(kind))
		put_integer_key(buf, tml_cell_as_integer(kind, cell));
	else
		put_text_key(buf, tml_cell_as_text(cell));
	if (!is_descending)
		return;
	for (char *byte = buf->data + start, *end = buf->data + buf->size; byte < end; byte++)
		*byte = (char)~*byte;
}

void tml_pack_ordinal(struct tml_buf *buf, uint64_t value)
{
	put_integer_key(buf, value);
}

void tml_pack_cell(struct tml_buf *buf, const struct tml_column *column,
		   const struct tml_cell *cell)
{
	if (!cell->present) {
		tml_buf_putc(buf, (char)CELL_NULL);
		return;
	}
	enum tml_column_kind kind = tml_cell_kind(column, cell);
	uint64_t number = cell->u;
	if (!tml_kind_is_number(kind)) {
		tml_buf_put(buf, cell->text, cell->size);
		number = cell->size;
	}
	unsigned size = significant_bytes(number);
	put_bytes(buf, number, size);
	tml_buf_putc(buf, (char)(kind << CELL_KIND_SHIFT | size));
}

static struct tml_text take_last(struct tml_text *packed, size_t size)
{
	packed->size -= size;
	return (struct tml_text){ packed->data + packed->size, size };
}

struct tml_cell tml_unpack_cell(struct tml_text *packed, struct tml_rows *rows)
{
	uint8_t tag = (uint8_t)*take_last(packed, 1).data;
	if (tag == CELL_NULL)
		return TML_NULL_CELL;
	struct tml_text bytes = take_last(packed, tag & CELL_SIZE_MASK);
	uint64_t number = 0;
	for (size_t i = 0; i < bytes.size; i++)
		number = number << 8 | (uint8_t)bytes.data[i];
	enum tml_column_kind kind = tag >> CELL_KIND_SHIFT;
	struct tml_cell cell = tml_kind_is_number(kind)
				       ? tml_cell_uint(number)
				       : tml_rows_copy(rows, take_last(packed, (size_t)number));
	cell.kind = (uint8_t)kind;
	return cell;
}
