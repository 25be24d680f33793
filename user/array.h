/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_ARRAY_H
#define ROSTICK_ARRAY_H

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

#endif
