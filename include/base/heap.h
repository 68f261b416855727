#pragma once

/* Asks for huge pages for the next few MiB of the heap. It is only advice. */
void heap_prefer_huge_pages(void);
