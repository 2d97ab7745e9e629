int odd(int number);
int even(int number) { return number == 0 || odd(number - 1); }
int odd(int number) { return number != 0 && even(number - 1); }
int missing(int number);

__kernel void parity(__global int *numbers) {
    numbers[0] = missing(numbers[0]) + even(numbers[1]);
}
