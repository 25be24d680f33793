// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "config/suggest.h"

#define WORD_MAX 32

/* Levenshtein's, over the first WORD_MAX letters. */
static size_t edit_distance(const char *typed, const char *word)
{
	const size_t length = strnlen(word, WORD_MAX);
	size_t row[WORD_MAX + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (size_t i = 0; i < WORD_MAX && typed[i]; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			const size_t change =
				diagonal + (tolower((unsigned char)typed[i]) !=
					    word[j - 1]);

			diagonal = row[j];
			row[j] = MIN(change, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

void suggestion_consider(struct suggestion *suggestion, const char *word)
{
	const size_t distance = edit_distance(suggestion->typed, word);

	if (distance > 2 && !strcasestr(suggestion->typed, word) &&
	    !strcasestr(word, suggestion->typed))
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = word;
		suggestion->distance = distance;
	}
}
