#define AT(row, col, width) ((row) * (width) + (col))
