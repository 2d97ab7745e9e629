#ifndef HEADER_H
#define HEADER_H
#pragma once
#define TWICE(x) ((x) + (x))
#define JOIN(a, b) a ## b
#define TEXT(x) #x
#define FIRST(a, ...) a
#endif
