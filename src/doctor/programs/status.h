#pragma once

/* A proof exits with this if the machine lacks what it is about. Its last line says what. */
enum { STATUS_NOT_TRIED = 77 };
