/**
 * usage: calculate METRIC_FILE NAME VALUE...
 *
 * Prints each metric's name, value and verdict, with "-" for none, for those events and constants.
 */
#include <stdio.h>

#include "pmu/metrics/rule.h"

struct sheet {
	struct tml_metric_file file;
	char **pairs;
	struct tml_figure *values;
};

static struct tml_figure look_up(const struct sheet *sheet, const struct tml_operand *operand)
{
	if (operand->metric)
		return sheet->values[operand->metric - sheet->file.metrics];
	for (char **pair = sheet->pairs; *pair && operand->box == TML_ALL_BOXES; pair += 2) {
		if (strcmp(pair[0], operand->name) == 0)
			return (struct tml_figure){ .number = strtod(pair[1], NULL) };
	}
	return (struct tml_figure){ .gap = TML_GAP_INPUT };
}

static struct tml_error *apply(const struct sheet *sheet, struct tml_rule *rule,
			       struct tml_figure *ret)
{
	TML_AUTO(tml_vec_deinit) TML_VEC(struct tml_figure) inputs = { 0 };
	tml_vec_each(operand, &rule->operands) {
		if (!tml_vec_push(&inputs, look_up(sheet, operand)))
			return tml_error_nomem();
	}
	*ret = tml_rule_is_empty(rule) ? (struct tml_figure){ .gap = TML_GAP_NOT_APPLICABLE }
				       : tml_formula_evaluate(&rule->formula, inputs.data);
	return NULL;
}

static void print_figure(struct tml_figure figure)
{
	printf(figure.gap ? "\t-" : "\t%.17g", figure.number);
}

static struct tml_error *calculate(struct sheet *sheet, const char *path)
{
	TML_TRY(tml_metric_file_load(path, &sheet->file));
	sheet->values = calloc(sheet->file.count, sizeof(*sheet->values));
	if (!sheet->values)
		return tml_error_nomem();
	for (size_t i = 0; i < sheet->file.count; i++) {
		TML_AUTO(tml_rule_deinit) struct tml_rule rule = { 0 };
		TML_TRY(tml_rule_of_value(&sheet->file.metrics[i], &rule));
		TML_TRY(apply(sheet, &rule, &sheet->values[i]));
	}
	for (size_t i = 0; i < sheet->file.count; i++) {
		TML_AUTO(tml_rule_deinit) struct tml_rule rule = { 0 };
		struct tml_figure verdict = { 0 };
		TML_TRY(tml_rule_of_threshold(&sheet->file.metrics[i], &rule));
		TML_TRY(apply(sheet, &rule, &verdict));
		printf("%s", sheet->file.metrics[i].name);
		print_figure(sheet->values[i]);
		print_figure(verdict);
		printf("\n");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc % 2)
		return 2;
	struct sheet sheet = { .pairs = argv + 2 };
	TML_AUTO(tml_error_drop) struct tml_error *err = calculate(&sheet, argv[1]);
	if (err)
		fprintf(stderr, "%s\n", tml_error_message(err));
	free(sheet.values);
	tml_metric_file_deinit(&sheet.file);
	return err != NULL;
}
