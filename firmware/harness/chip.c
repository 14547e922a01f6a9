/* An ATmega328P under simavr, with a signal on its ADC pins and its UART on a file descriptor.
 *
 *   chip [-b] [-t SECONDS] [-f FAULT] PROGRAM.bin SIGNAL
 *
 * SIGNAL holds 16-bit pairs of millivolts for A0 and A1, 20,000 pairs a second. It loops.
 * The UART writes to standard output, and the chip waits for a slow reader.
 *
 *   -b  PROGRAM is a bootloader. The UART also reads standard input, and the chip keeps real time.
 *   -t  Stop after this much of the chip's time.
 *   -f  One second in: slow-uart, stop-timer, or hang (of the main loop).
 */
#include <avr_adc.h>
#include <avr_uart.h>
#include <poll.h>
#include <sim_avr.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CLOCK_HZ 16000000
#define SIGNAL_HZ 20000
#define SLICE_CYCLES (CLOCK_HZ / 1000)
#define SUPPLY_MV 5000
#define BOOTLOADER_ADDRESS 0x7E00
#define EXTERNAL_RESET 2
enum { MCUSR = 0x54, TIMSK1 = 0x6F, UBRR0L = 0xC4 }; /* data addresses */

static avr_t *avr;
static uint16_t (*signal_mv)[2];
static size_t signal_pairs;
static bool uart_has_room = true;

static void *read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status)) {
        perror(path);
        exit(1);
    }
    void *content = malloc(status.st_size);
    *size = fread(content, 1, status.st_size, file);
    fclose(file);
    return content;
}

static avr_irq_t *adc_irq(int number)
{
    return avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, number);
}

static avr_irq_t *uart_irq(int number)
{
    return avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), number);
}

#define CALLBACK(name) \
    static void name(avr_irq_t *irq __attribute__((unused)), \
                     uint32_t value __attribute__((unused)), void *unused __attribute__((unused)))

/* The pins take the signal's value at this very cycle, so Q is as late as on a real chip. */
CALLBACK(on_conversion)
{
    double position = (double)avr->cycle * SIGNAL_HZ / CLOCK_HZ;
    size_t whole = position;
    for (int pin = 0; pin < 2; pin++) {
        double before = signal_mv[whole % signal_pairs][pin];
        double after = signal_mv[(whole + 1) % signal_pairs][pin];
        avr_raise_irq(adc_irq(ADC_IRQ_ADC0 + pin), before + (after - before) * (position - whole));
    }
}

CALLBACK(on_byte)
{
    putchar(value);
}

CALLBACK(on_room)
{
    uart_has_room = true;
}

CALLBACK(on_full)
{
    uart_has_room = false;
}

static void never_sleep(avr_t *core __attribute__((unused)),
                        avr_cycle_count_t cycles __attribute__((unused)))
{
}

static void log_nothing(avr_t *core __attribute__((unused)), int level __attribute__((unused)),
                        const char *format __attribute__((unused)),
                        va_list arguments __attribute__((unused)))
{
}

static void build_chip(const char *program_path, bool bootloader)
{
    size_t size;
    uint8_t *program = read_file(program_path, &size);
    uint32_t uart_flags = 0; /* no echo to the console, and no sleeping when polled */

    avr_global_logger_set(log_nothing);
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    avr->frequency = CLOCK_HZ;
    avr->vcc = avr->avcc = avr->aref = SUPPLY_MV;
    avr->sleep = never_sleep;
    avr->pc = avr->reset_pc = bootloader ? BOOTLOADER_ADDRESS : 0;
    avr_loadcode(avr, program, size, avr->pc);
    avr->codeend = avr->flashend;
    avr->data[MCUSR] = EXTERNAL_RESET;
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &uart_flags);
    avr_irq_register_notify(adc_irq(ADC_IRQ_OUT_TRIGGER), on_conversion, NULL);
    avr_irq_register_notify(uart_irq(UART_IRQ_OUTPUT), on_byte, NULL);
    avr_irq_register_notify(uart_irq(UART_IRQ_OUT_XON), on_room, NULL);
    avr_irq_register_notify(uart_irq(UART_IRQ_OUT_XOFF), on_full, NULL);
}

static bool has_input(int timeout_ms)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    return poll(&input, 1, timeout_ms) > 0 && input.revents & POLLIN;
}

/* Each slice is followed by a rest as long. So a loaded machine slows the chip along with its
 * programmer, and the bootloader's timeout does not run out early.
 */
static void listen_and_rest(void)
{
    uint8_t byte;
    while (uart_has_room && has_input(0) && read(STDIN_FILENO, &byte, 1) == 1)
        avr_raise_irq(uart_irq(UART_IRQ_INPUT), byte);
    fflush(stdout);
    nanosleep(&(struct timespec){.tv_nsec = 1000000000L / CLOCK_HZ * SLICE_CYCLES}, NULL);
}

static void inject(const char *fault)
{
    avr_io_addr_t divisor = AVR_DATA_TO_IO(UBRR0L);
    if (!strcmp(fault, "slow-uart")) {
        avr->io[divisor].w.c(avr, UBRR0L, 12, avr->io[divisor].w.param);
    } else if (!strcmp(fault, "stop-timer")) {
        avr->data[TIMSK1] = 0;
    } else if (!strcmp(fault, "hang")) {
        avr->pc = avr->flashend - 3;
        memcpy(avr->flash + avr->pc, "\xFF\xCF", 2); /* a jump to itself */
        avr->sreg[S_I] = 1;
        avr->state = cpu_Running;
    } else {
        fprintf(stderr, "chip: no such fault: %s\n", fault);
        exit(2);
    }
}

int main(int argc, char **argv)
{
    bool bootloader = false;
    double seconds = 1e9;
    const char *fault = NULL;

    for (int option; (option = getopt(argc, argv, "bt:f:")) != -1;) {
        if (option == 'b')
            bootloader = true;
        else if (option == 't')
            seconds = atof(optarg);
        else if (option == 'f')
            fault = optarg;
        else
            return 2;
    }
    if (argc - optind != 2) {
        fputs("usage: chip [-b] [-t SECONDS] [-f FAULT] PROGRAM.bin SIGNAL\n", stderr);
        return 2;
    }
    signal_mv = read_file(argv[optind + 1], &signal_pairs);
    signal_pairs /= sizeof *signal_mv;
    build_chip(argv[optind], bootloader);

    if (bootloader)
        has_input(-1); /* the programmer's first byte stands in for its DTR reset */
    while (avr->cycle < seconds * CLOCK_HZ) {
        for (avr_cycle_count_t end = avr->cycle + SLICE_CYCLES; avr->cycle < end;) {
            int state = avr_run(avr);
            if (state == cpu_Done || state == cpu_Crashed) {
                fputs("chip: the program crashed\n", stderr);
                return 1;
            }
        }
        if (bootloader)
            listen_and_rest();
        if (fault && avr->cycle > CLOCK_HZ) {
            inject(fault);
            fault = NULL;
        }
    }
    return 0;
}
