#include "export/html/strips.h"

#include <math.h>

#include "base/intern.h"
#include "base/units.h"
#include "export/stacks/picture.h"
#include "model/cell.h"

enum {
	WIDTH = 1000,
	HEIGHT = 16,
	MAX_STRIPS = 32,
	COLOURS = 8,
	AXIS_PARTS = 4,
};

enum {
	START,
	END,
	WORD,
};

struct bar {
	double covered, longest; /**< As shares of its time. */
	uint32_t word;		 /**< Of the longest; 0 if it is empty. */
};

struct strip {
	const char *label;
	struct bar bars[WIDTH];
};

struct word {
	uint32_t id;
	uint64_t ns;
};

struct drawing {
	const struct tml_strips *spec;
	struct tml_range range;
	struct tml_intern labels, texts;
	TML_VEC(struct strip) strips; /**< For the first labels. */
	TML_VEC(struct word) words;   /**< For each of `texts`; at the end, the heaviest first. */
	struct tml_buf label;
};

static void drawing_deinit(struct drawing *self)
{
	tml_intern_deinit(&self->labels);
	tml_intern_deinit(&self->texts);
	tml_vec_deinit(&self->strips);
	tml_vec_deinit(&self->words);
	tml_buf_deinit(&self->label);
}

static double x_of(struct tml_range range, int64_t time_ns)
{
	return WIDTH * (double)tml_range_overlap(range, range.begin_ns, time_ns) /
	       (double)tml_elapsed(range.begin_ns, range.end_ns);
}

/** However short the interval, it marks a bar. */
static void mark(struct strip *strip, double left, double right, uint32_t word)
{
	size_t x = TML_MIN((size_t)left, (size_t)WIDTH - 1);
	do {
		struct bar *bar = &strip->bars[x];
		double share = fmin(right, (double)x + 1) - fmax(left, (double)x);
		bar->covered += share;
		if (!bar->word || share > bar->longest) {
			bar->longest = share;
			bar->word = word;
		}
	} while (++x < WIDTH && (double)x < right);
}

static bool add_row(struct drawing *self, const struct tml_cell *row)
{
	if (!row[START].present || !row[END].present ||
	    (row[START].i < self->range.begin_ns && row[END].i <= self->range.begin_ns))
		return true;
	self->label.size = 0;
	self->spec->put_label(&self->label, &row[WORD]);
	uint32_t label = tml_intern_add(&self->labels, tml_buf_text(&self->label));
	uint32_t word = tml_intern_add(&self->texts, tml_cell_as_text(&row[WORD]));
	if (self->label.failed || !label || !word || !tml_vec_cover(&self->words, word - 1))
		return false;
	self->words.data[word - 1].id = word;
	self->words.data[word - 1].ns += tml_range_overlap(self->range, row[START].i, row[END].i);
	if (label > MAX_STRIPS)
		return true;
	if (!tml_vec_cover(&self->strips, label - 1))
		return false;
	struct strip *strip = &self->strips.data[label - 1];
	strip->label = tml_intern_text(&self->labels, label).data;
	mark(strip, x_of(self->range, row[START].i), x_of(self->range, row[END].i), word);
	return true;
}

static struct tml_error *read_rows(struct drawing *self, struct tml_source *source,
				   const struct tml_request *request)
{
	struct tml_query query = TML_WHOLE_TABLE;
	query.request = *request;
	query.columns = self->spec->columns;
	TML_AUTO(tml_cursor_drop) struct tml_cursor *cursor = NULL;
	TML_TRY(tml_query_run(&query, self->spec->table, source, &cursor));
	TML_AUTO(tml_rows_deinit) struct tml_rows rows = { 0 };
	do {
		TML_TRY(tml_cursor_next(cursor, &rows));
		for (size_t i = 0; i < rows.count; i++) {
			if (!add_row(self, tml_rows_at(&rows, i)))
				return tml_error_nomem();
		}
	} while (rows.count);
	return NULL;
}

static int compare_words(const void *left, const void *right)
{
	const struct word *a = left, *b = right;
	return a->ns != b->ns ? TML_COMPARE(b->ns, a->ns) : TML_COMPARE(a->id, b->id);
}

static int compare_strips(const void *left, const void *right)
{
	const struct strip *a = left, *b = right;
	return strverscmp(a->label, b->label);
}

/** The place of @p word among the heaviest, or COLOURS for any other. */
static size_t colour_of(const struct drawing *self, uint32_t word)
{
	for (size_t i = 0; i < TML_MIN(self->words.count, (size_t)COLOURS); i++) {
		if (self->words.data[i].id == word)
			return i;
	}
	return COLOURS;
}

static void put_class(struct tml_buf *buf, const struct drawing *self, size_t colour)
{
	if (self->spec->class)
		tml_buf_puts(buf, self->spec->class);
	else if (colour == COLOURS)
		tml_buf_puts(buf, "other");
	else if (self->spec->texts_are_classes)
		tml_picture_put_text(buf,
				     tml_intern_text(&self->texts, self->words.data[colour].id));
	else
		tml_buf_printf(buf, "series-%zu", colour);
}

/** 0 unless the bar has @p colour. */
static int height_of(const struct drawing *self, const struct bar *bar, size_t colour)
{
	if (!bar->word || colour_of(self, bar->word) != colour)
		return 0;
	return (int)fmin(fmax(round(HEIGHT * bar->covered), 2), HEIGHT);
}

static void put_bars(struct tml_buf *buf, const struct drawing *self, const struct bar *bars,
		     size_t colour)
{
	tml_buf_puts(buf, "<path class=\"");
	put_class(buf, self, colour);
	tml_buf_puts(buf, "\" d=\"");
	for (int left = 0, right; left < WIDTH; left = right) {
		int height = height_of(self, &bars[left], colour);
		for (right = left + 1; right < WIDTH; right++) {
			if (height_of(self, &bars[right], colour) != height)
				break;
		}
		if (height)
			tml_buf_printf(buf, "M%d %dv-%dH%dV%dz", left, HEIGHT, height, right,
				       HEIGHT);
	}
	tml_buf_puts(buf, "\"/>");
}

static void put_strip(struct tml_buf *buf, const struct drawing *self, const struct strip *strip)
{
	tml_buf_puts(buf, "<div class=\"strip\"><span>");
	tml_picture_put_text(buf, tml_text_of(strip->label));
	tml_buf_printf(buf, "</span><svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">",
		       WIDTH, HEIGHT);
	for (size_t colour = 0; colour < self->words.count && colour <= COLOURS; colour++)
		put_bars(buf, self, strip->bars, colour);
	tml_buf_puts(buf, "</svg></div>\n");
}

static void put_legend(struct tml_buf *buf, const struct drawing *self)
{
	tml_buf_puts(buf, "<ul class=\"legend\">");
	for (size_t colour = 0; colour < self->words.count && colour <= COLOURS; colour++) {
		const struct word *word = &self->words.data[colour];
		tml_buf_puts(buf, "<li class=\"");
		put_class(buf, self, colour);
		tml_buf_puts(buf, "\">");
		if (colour < COLOURS) {
			tml_picture_put_text(buf, tml_intern_text(&self->texts, word->id));
			tml_buf_printf(buf, " <span>%s</span></li>",
				       tml_duration_label(word->ns).text);
		} else {
			tml_buf_puts(buf, "others</li>");
		}
	}
	tml_buf_puts(buf, "</ul>\n");
}

struct tml_error *tml_html_put_strips(struct tml_buf *buf, const struct tml_strips *strips,
				      struct tml_source *source, const struct tml_request *request,
				      struct tml_range range)
{
	TML_AUTO(drawing_deinit) struct drawing self = { strips, .range = range };
	TML_TRY(read_rows(&self, source, request));
	tml_vec_sort(&self.words, compare_words);
	if (strips->is_sorted)
		tml_vec_sort(&self.strips, compare_strips);
	tml_vec_each(strip, &self.strips)
		put_strip(buf, &self, strip);
	if (self.labels.texts.count > MAX_STRIPS)
		tml_buf_printf(buf, "<p class=\"muted\">%d of %s rows are drawn.</p>\n", MAX_STRIPS,
			       tml_count_label(self.labels.texts.count).text);
	if (!strips->class && self.words.count)
		put_legend(buf, &self);
	return NULL;
}

void tml_html_put_axis(struct tml_buf *buf, struct tml_range range, int64_t origin_ns)
{
	uint64_t part_ns = tml_elapsed(range.begin_ns, range.end_ns) / AXIS_PARTS;
	tml_buf_printf(buf, "<div class=\"axis\"><span>from +%ss</span>",
		       tml_time_label((int64_t)tml_elapsed(origin_ns, range.begin_ns)).text);
	for (uint64_t i = 0; i < AXIS_PARTS; i++)
		tml_buf_printf(buf, "<span>%s</span>",
			       i ? tml_duration_label(i * part_ns).text : "0");
	tml_buf_puts(buf, "</div>\n");
}
