// Each box is an <svg> that clips its label, and its sides are percentages. So the picture fills
// any window and reads well without its script, which finds all that it needs in those elements.
#include <xxhash.h>

#include "export/export.h"
#include "export/stacks/flame.h"
#include "export/stacks/web.h"
#include "write/escape.h"

enum {
	// In pixels.
	HEADER_HEIGHT = 72,
	ROW_HEIGHT = 18,
	FOOTER_HEIGHT = 30,

	MAX_TEXT_SIZE = 500,
	SHADES = 3,
	NARROW_PARTS = 60, // a box that is less than one such part has no room for a label
	THIN_PARTS = 400,  // nor for an edge
};

enum hue {
	HUE_PROJECT,
	HUE_PACKAGE,
	HUE_NATIVE,
	HUE_RUNTIME,
	HUE_COUNT,
};

static const struct {
	const char *class, *meaning;
} hues[HUE_COUNT] = {
	[HUE_PROJECT] = { "project", "project script" },
	[HUE_PACKAGE] = { "package", "package script" },
	[HUE_NATIVE] = { "native", "native or other code" },
	[HUE_RUNTIME] = { "runtime", "runtime or kernel" },
};

static enum hue find_hue(const struct tml_stacks *stacks, const struct tml_function *function)
{
	if (function->kind != TML_CODE_SCRIPT)
		return function->kind == TML_CODE_RUNTIME ? HUE_RUNTIME : HUE_NATIVE;
	const char *file = tml_stacks_name(stacks, function->file).data;
	return strstr(file, "node_modules") ? HUE_PACKAGE : HUE_PROJECT;
}

static void put_text(struct tml_buf *buf, struct tml_text text)
{
	size_t size = TML_MIN(text.size, (size_t)MAX_TEXT_SIZE);
	for (int i = 0; i < 3 && size < text.size && (text.data[size] & 0xc0) == 0x80; i++)
		size--; // not within a character
	tml_escape_xml(buf, (struct tml_text){ text.data, size });
	if (size < text.size)
		tml_buf_puts(buf, "…");
}

/** Writes @p part as a percentage with at most so many @p decimals, the same in every locale. */
static void put_percent(struct tml_buf *buf, __int128 part, __int128 whole, int decimals)
{
	uint64_t one = 1;
	for (int i = 0; i < decimals; i++)
		one *= 10;
	uint64_t value = whole ? (uint64_t)(100.0L * one * part / whole + 0.5L) : 100 * one;
	tml_buf_put_uint(buf, value / one);
	if (value % one)
		tml_buf_putc(buf, '.');
	while (value %= one) {
		one /= 10;
		tml_buf_putc(buf, (char)('0' + value / one));
	}
	tml_buf_putc(buf, '%');
}

static void put_amount(struct tml_buf *buf, const struct tml_flame *flame, __int128 amount)
{
	put_text(buf, tml_text_of(tml_measure_label(flame->tree.measure, amount).text));
}

/** The name, the weights and the place, a line each. */
static void put_details(struct tml_buf *buf, const struct tml_flame *flame,
			const struct tml_box *box, const struct tml_function *function)
{
	const struct tml_stacks *stacks = flame->tree.stacks;
	__int128 whole = flame->boxes.data->width;
	tml_buf_puts(buf, "\ntotal ");
	put_amount(buf, flame, box->total);
	tml_buf_puts(buf, " (");
	put_percent(buf, box->width, whole, box->width < whole / 1000 ? 4 : 2);
	tml_buf_puts(buf, "), self ");
	put_amount(buf, flame, box->self);
	if (!function->file && !function->module)
		return;
	tml_buf_putc(buf, '\n');
	put_text(buf, tml_stacks_name(stacks, function->file ? function->file : function->module));
	if (function->file && function->line)
		tml_buf_printf(buf, ":%u", function->line);
}

static void put_box(struct tml_buf *buf, const struct tml_flame *flame, const struct tml_box *box)
{
	static const struct tml_function all = { .kind = TML_CODE_RUNTIME };
	const struct tml_stacks *stacks = flame->tree.stacks;
	const struct tml_function *function =
		box->function ? tml_stacks_function(stacks, box->function) : &all;
	struct tml_text name =
		box->function ? tml_stacks_name(stacks, function->name) : tml_text_of("all");
	__int128 whole = flame->boxes.data->width;
	// A function has the same shade in every graph.
	unsigned shade = (unsigned)(XXH3_64bits(name.data, name.size) % SHADES);
	// The script goes by pixels. Until it runs, these spare the browser most of its work.
	const char *size = box->width < whole / THIN_PARTS     ? " narrow thin"
			   : box->width < whole / NARROW_PARTS ? " narrow"
							       : "";
	tml_buf_printf(buf, "<svg class=\"%s s%u%s\" x=\"", hues[find_hue(stacks, function)].class,
		       shade, size);
	put_percent(buf, box->left, TML_MAX(whole, 1), 8);
	tml_buf_printf(buf, "\" y=\"%u\" width=\"", box->depth * ROW_HEIGHT);
	put_percent(buf, box->width, whole, 8);
	tml_buf_printf(buf, "\" height=\"%d\"><title>", ROW_HEIGHT - 1);
	put_text(buf, name);
	put_details(buf, flame, box, function);
	tml_buf_puts(buf, "</title><rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">");
	put_text(buf, name);
	tml_buf_puts(buf, "</text></svg>\n");
}

static void put_title(struct tml_buf *buf, const struct tml_flame *flame, const char *path)
{
	const char *slash = strrchr(path, '/');
	const char *name = slash && slash[1] ? slash + 1 : path;
	put_text(buf, tml_text_of(name));
	tml_buf_puts(buf, ": ");
	put_text(buf, tml_text_of(flame->tree.measure->name));
	tml_buf_puts(buf, ", ");
	put_amount(buf, flame, flame->boxes.data->total);
}

static void put_legend(struct tml_buf *buf, const struct tml_flame *flame)
{
	const struct tml_stacks *stacks = flame->tree.stacks;
	bool is_used[HUE_COUNT] = { 0 };
	tml_vec_each(box, &flame->boxes) {
		if (box->function)
			is_used[find_hue(stacks, tml_stacks_function(stacks, box->function))] =
				true;
	}
	tml_buf_puts(buf, "<text id=\"legend\" x=\"1%\" y=\"43\">");
	for (size_t i = 0; i < HUE_COUNT; i++) {
		if (is_used[i])
			tml_buf_printf(buf, "<tspan class=\"%s\">■</tspan> %s&#x2003;",
				       hues[i].class, hues[i].meaning);
	}
	tml_buf_puts(buf, "</text>\n");
}

static void put_notes(struct tml_buf *buf, const struct tml_flame *flame)
{
	const struct tml_box *all = flame->boxes.data;
	tml_buf_puts(buf, "<text id=\"notes\" x=\"1%\" y=\"62\">");
	if (!all->width)
		tml_buf_puts(buf, "No sample with any weight is selected. ");
	if (all->width != all->total)
		tml_buf_puts(buf, "Some weights are negative; widths and shares ignore signs. ");
	if (flame->too_narrow)
		tml_buf_printf(buf, "Left out: the %s narrowest frame%s. ",
			       tml_count_label(flame->too_narrow).text,
			       tml_plural(flame->too_narrow));
	if (flame->too_deep)
		tml_buf_printf(buf, "Left out: %s frame%s more than %s calls deep. ",
			       tml_count_label(flame->too_deep).text, tml_plural(flame->too_deep),
			       tml_count_label(TML_FLAME_MAX_DEPTH).text);
	tml_buf_puts(buf, "</text>\n");
}

static void put_header(struct tml_buf *buf, const struct tml_flame *flame, const char *path)
{
	tml_buf_printf(buf,
		       "<g id=\"header\">\n<rect width=\"100%%\" height=\"%d\"/>\n"
		       "<text id=\"heading\" x=\"1%%\" y=\"23\">",
		       HEADER_HEIGHT);
	put_title(buf, flame, path);
	tml_buf_puts(buf, "</text>\n");
	put_legend(buf, flame);
	put_notes(buf, flame);
	tml_buf_puts(buf, "</g>\n");
}

static struct tml_error *write_svg(const struct tml_source *source,
				   const struct tml_request *request, struct tml_output *out)
{
	TML_AUTO(tml_flame_deinit) struct tml_flame flame = { 0 };
	TML_TRY(tml_flame_init(&flame, source, request));
	struct tml_buf *buf = &out->buf;
	uint32_t height = (flame.depth + 1) * ROW_HEIGHT;
	tml_buf_printf(buf,
		       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		       "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n"
		       "<title>",
		       HEADER_HEIGHT + height + FOOTER_HEIGHT);
	put_title(buf, &flame, source->path);
	tml_buf_printf(buf,
		       "</title>\n<style><![CDATA[\n%s]]></style>\n"
		       "<rect id=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
		       "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\" height=\"%u\"%s>\n",
		       TML_FLAME_CSS, HEADER_HEIGHT, height,
		       flame.too_deep || flame.too_narrow ? " class=\"partial\"" : "");
	tml_vec_each(box, &flame.boxes) {
		put_box(buf, &flame, box);
		TML_TRY(tml_output_drain(out));
	}
	tml_buf_puts(buf, "</svg>\n");
	put_header(buf, &flame, source->path);
	tml_buf_printf(buf, "<script><![CDATA[\n%s]]></script>\n</svg>\n", TML_FLAME_JS);
	return NULL;
}

const struct tml_exporter tml_svg_exporter = { .name = "svg", .write = write_svg };
