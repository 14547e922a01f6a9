/* Samples a CW radar's I (A0) and Q (A1) on an ATmega328P at 16 MHz, and sends them over the UART.
 * docs/firmware.md has the wire format and the timing.
 */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <stdint.h>
#include <util/crc16.h>

#define PROTOCOL_VERSION 1
#define FIRMWARE_VERSION 1

#define BAUD 250000UL
#define RATE_HZ 2500UL
#define TICK_HZ (2 * RATE_HZ) /* one converter takes I and Q in turn */
#define SKEW_US (1000000UL / TICK_HZ)
#define PAIRS 32
#define BLOCKS 4              /* a power of two, so that the 8-bit counts below can wrap */
#define FRAMES_PER_IDENTITY 64 /* a host that joins late learns who we are within a second */

#define SYNC 0xA5
#define SAMPLE_FRAME 0x5A
#define IDENTITY_FRAME 0x5B

#define WATCHDOG_250_MS _BV(WDP2)

struct block {
    uint16_t sequence;
    uint8_t overruns;
    uint16_t samples[2 * PAIRS];
};

/* A ring. The ADC interrupt alone writes `filled`, and the main loop alone writes `sent`. */
static volatile struct block blocks[BLOCKS];
static volatile uint8_t filled, sent;
static uint16_t crc;

/* Each conversion starts here, not by the timer's hardware trigger, which simavr lacks. */
ISR(TIMER1_COMPA_vect)
{
    ADCSRA |= _BV(ADSC);
}

ISR(ADC_vect)
{
    static uint16_t sequence;
    static uint8_t overruns, position;
    volatile struct block *block = &blocks[filled % BLOCKS];

    block->samples[position++] = ADC;
    ADMUX = _BV(REFS0) | (position & 1); /* the next input settles until the next tick */
    if (position < 2 * PAIRS)
        return;
    position = 0;
    block->sequence = sequence++;
    block->overruns = overruns;
    if ((uint8_t)(filled - sent) < BLOCKS - 1)
        filled++;
    else
        overruns++; /* no room: this block is written over */
}

/* The watchdog's first timeout restarts the program. Only its second resets the chip, because the
 * old Nano bootloader does not stop the watchdog and so never comes back from such a reset.
 */
ISR(WDT_vect, ISR_NAKED)
{
    __asm__ volatile("jmp 0");
}

static void send_raw(uint8_t byte)
{
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = byte;
}

static void send_u8(uint8_t byte)
{
    crc = _crc_xmodem_update(crc, byte);
    send_raw(byte);
}

static void send_u16(uint16_t word)
{
    send_u8(word & 0xFF);
    send_u8(word >> 8);
}

static void begin_frame(uint8_t kind)
{
    send_raw(SYNC);
    send_raw(kind);
    crc = 0xFFFF;
}

static void send_identity(void)
{
    begin_frame(IDENTITY_FRAME);
    send_u8(PROTOCOL_VERSION);
    send_u8(FIRMWARE_VERSION);
    send_u16(RATE_HZ);
    send_u16(SKEW_US);
    send_u16(crc);
}

static void send_block(const volatile struct block *block)
{
    begin_frame(SAMPLE_FRAME);
    send_u16(block->sequence);
    send_u8(block->overruns);
    send_u8(PAIRS);
    for (uint8_t n = 0; n < 2 * PAIRS; n++)
        send_u16(block->samples[n]);
    send_u16(crc);
}

/* Sets every register that it relies on: a bootloader or a restart may have left any value. */
static void start(void)
{
    MCUSR = 0;
    wdt_reset();
    WDTCSR = _BV(WDCE) | _BV(WDE);
    WDTCSR = _BV(WDIE) | _BV(WDE) | WATCHDOG_250_MS;

    UCSR0A = 0;
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UBRR0 = F_CPU / 16 / BAUD - 1;
    UCSR0B = _BV(TXEN0);

    ADCSRA = 0;
    DIDR0 = _BV(ADC0D) | _BV(ADC1D);
    ADMUX = _BV(REFS0);
    ADCSRA = _BV(ADEN) | _BV(ADSC) | _BV(ADPS2) | _BV(ADPS1) | _BV(ADPS0); /* a 125 kHz clock */
    loop_until_bit_is_clear(ADCSRA, ADSC); /* the first conversion is as long as a whole tick */
    ADCSRA |= _BV(ADIF);
    ADCSRA |= _BV(ADIE);

    TCCR1A = 0;
    TCCR1B = _BV(WGM12) | _BV(CS10);
    OCR1A = F_CPU / TICK_HZ - 1;
    TCNT1 = 0;
    TIFR1 = _BV(OCF1A);
    TIMSK1 = _BV(OCIE1A);

    set_sleep_mode(SLEEP_MODE_IDLE);
    sei();
}

int main(void)
{
    start();
    for (;;) {
        while (sent == filled)
            sleep_mode(); /* the next tick wakes it, so a missed wake-up costs 200 us at most */
        if (sent % FRAMES_PER_IDENTITY == 0)
            send_identity();
        send_block(&blocks[sent % BLOCKS]);
        sent++;
        wdt_reset(); /* only a frame both sampled and sent counts as being alive */
    }
}
