#include "pmu/qualifiers.h"

#include <ctype.h>
#include <errno.h>

enum {
	USER = 1,
	KERNEL = 2,
	HYPERVISOR = 4,
};

enum {
	HOST = 1,
	GUEST = 2,
};

enum {
	MAX_PRECISE = 3
};

static struct tml_error *add_term(struct tml_qualifiers *q, struct tml_term term)
{
	return tml_vec_push(&q->terms.list, term) ? NULL : tml_error_nomem();
}

/** Naming one level leaves out those that are not named. */
static void add_level(struct tml_qualifiers *q, unsigned level)
{
	q->levels |= level;
	q->has_privilege = true;
	q->attr.exclude_user = !(q->levels & USER);
	q->attr.exclude_kernel = !(q->levels & KERNEL);
	q->attr.exclude_hv = !(q->levels & HYPERVISOR);
}

static void add_side(struct tml_qualifiers *q, unsigned side)
{
	q->sides |= side;
	q->attr.exclude_host = !(q->sides & HOST);
	q->attr.exclude_guest = !(q->sides & GUEST);
}

static bool apply_perf_letter(struct tml_qualifiers *q, char letter)
{
	if (strchr("ukh", letter))
		add_level(q, letter == 'u' ? USER : letter == 'k' ? KERNEL : HYPERVISOR);
	if (strchr("HG", letter))
		add_side(q, letter == 'H' ? HOST : GUEST);
	q->attr.exclude_idle |= letter == 'I';
	q->attr.pinned |= letter == 'D';
	q->attr.exclusive |= letter == 'e';
	q->wants_max_precise |= letter == 'P';
	if (letter == 'p' && q->attr.precise_ip == MAX_PRECISE)
		return false;
	q->attr.precise_ip += letter == 'p';
	return strchr("ukhHGIDepP", letter);
}

static struct tml_error *parse_perf(char *text, struct tml_qualifiers *q)
{
	for (const char *letter = text; *letter; letter++) {
		if (apply_perf_letter(q, *letter))
			continue;
		if (*letter == 'p')
			return tml_error_new(TML_ERROR_QUERY,
					     "nothing is more precise than ppp; leave out a p");
		return tml_error_new(
			TML_ERROR_QUERY,
			"'%s' is not a qualifier of the perf dialect; use the letters "
			"u k h H G I D e p P, set a field as in EVENT/cmask=1/, or see --dialect",
			text);
	}
	return NULL;
}

/** Each letter only excludes, and h, H and G exclude other things than they do in perf. */
static bool apply_telegraf_letter(struct tml_qualifiers *q, char letter)
{
	q->has_privilege |= letter == 'u' || letter == 'k';
	q->attr.exclude_kernel |= letter == 'u';
	q->attr.exclude_user |= letter == 'k';
	q->attr.exclude_guest |= letter == 'h' || letter == 'H';
	q->attr.exclude_hv |= letter == 'G';
	q->attr.exclude_idle |= letter == 'I';
	q->attr.pinned |= letter == 'D';
	q->attr.precise_ip += letter == 'p' && q->attr.precise_ip < MAX_PRECISE;
	return strchr("ukhHGIDp", letter);
}

/** A number as in C, where a leading 0 means octal. Letters may follow it. */
static struct tml_error *take_telegraf_term(char **text, char *sign, struct tml_qualifiers *q)
{
	*sign = '\0';
	struct tml_term term = { .name = *text, .text = sign + 1 };
	errno = 0;
	term.value = strtoull(term.text, text, 0);
	if (!isdigit((unsigned char)*term.text) || errno ||
	    (**text && !isalpha((unsigned char)**text)))
		return tml_term_not_a_number(term.name, term.text);
	return add_term(q, term);
}

static struct tml_error *parse_telegraf(char *text, struct tml_qualifiers *q)
{
	char *sign = strchr(text, '=');
	if (sign)
		TML_TRY(take_telegraf_term(&text, sign, q));
	for (const char *letter = text; *letter; letter++) {
		if (!apply_telegraf_letter(q, *letter))
			return tml_error_new(
				TML_ERROR_QUERY,
				"'%s' is not a qualifier of the telegraf dialect; use the "
				"letters u k h H G I D p, or set a field as in config1=0x4",
				text);
	}
	return NULL;
}

/** What stands before a number, and the field that the number goes to. */
static const struct {
	const char *prefix, *field;
} perfmon_fields[] = {
	{ "ocr_msr_val=", "offcore_rsp" },
	{ "filter1=", TML_TERM_FILTER1 },
	{ "c", TML_TERM_THRESHOLD },
	{ "eq", "eq" },
	{ "e", "edge" },
	{ "i", "inv" },
	{ "u", "umask" },
};

static bool apply_perfmon_word(struct tml_qualifiers *q, const char *word)
{
	if (strcasecmp(word, "USER") == 0)
		add_level(q, USER);
	else if (strcasecmp(word, "SUP") == 0)
		add_level(q, KERNEL);
	else if (strcasecmp(word, "percore") == 0)
		q->is_per_core = true;
	else if (strcasecmp(word, "one_unit") == 0)
		q->is_one_unit = true;
	else if (strcasecmp(word, "retire_latency") == 0)
		q->is_retire_latency = true;
	else // it marks the leader of the top-down group, and sets nothing
		return strcasecmp(word, "perf_metrics") == 0;
	return true;
}

static struct tml_error *parse_perfmon(char *text, struct tml_qualifiers *q)
{
	if (apply_perfmon_word(q, text))
		return NULL;
	for (size_t i = 0; i < TML_COUNT(perfmon_fields); i++) {
		const char *prefix = perfmon_fields[i].prefix;
		size_t size = strlen(prefix);
		if (strncasecmp(text, prefix, size) != 0 || !isdigit((unsigned char)text[size]))
			continue;
		struct tml_term term = { perfmon_fields[i].field, text + size, .replaces = true };
		const char *rest = term.text;
		if (!tml_take_number(&rest, &term.value) || *rest)
			return tml_term_not_a_number(prefix, term.text);
		return add_term(q, term);
	}
	return tml_error_new(TML_ERROR_QUERY,
			     "'%s' is not a qualifier of the perfmon dialect; use cN, eN, iN, eqN, "
			     "u0xNN, ocr_msr_val=N, filter1=N, USER, SUP, percore or one_unit",
			     text);
}

struct tml_error *tml_qualifiers_parse(char *text, enum tml_pmu_dialect dialect,
				       struct tml_qualifiers *qualifiers)
{
	static struct tml_error *(*const parsers[])(char *, struct tml_qualifiers *) = {
		[TML_DIALECT_PERF] = parse_perf,
		[TML_DIALECT_TELEGRAF] = parse_telegraf,
		[TML_DIALECT_PERFMON] = parse_perfmon,
	};
	while (text) {
		char *item = tml_trim(strsep(&text, ":"));
		if (*item)
			TML_TRY(parsers[dialect](item, qualifiers));
	}
	return NULL;
}

/** False if the term is for the PMU. */
static bool apply_common_term(struct tml_qualifiers *q, const struct tml_term *term)
{
	bool is_freq = strcmp(term->name, "freq") == 0;
	if (strcmp(term->name, "percore") == 0) {
		q->is_per_core = term->value;
	} else if (term->text && strcmp(term->name, "name") == 0) {
		q->label = *term->text ? term->text : NULL;
	} else if (term->text && (is_freq || strcmp(term->name, "period") == 0)) {
		q->attr.sample_period = term->value; // one word with sample_freq
		q->attr.freq = is_freq;
	} else {
		return false;
	}
	return true;
}

struct tml_error *tml_qualifiers_parse_terms(char *text, struct tml_qualifiers *qualifiers)
{
	TML_AUTO(tml_vec_deinit) struct tml_terms terms = { 0 };
	TML_TRY(tml_terms_parse(text, &terms));
	tml_vec_each(term, &terms.list) {
		if (!apply_common_term(qualifiers, term))
			TML_TRY(add_term(qualifiers, *term));
	}
	return NULL;
}
