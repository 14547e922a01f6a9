# make          the sampler, as build/sampler.hex
# make harness  also the emulated chip and a bootloader for it, which the tests use
BUILD ?= build
AVR_FLAGS = -mmcu=atmega328p -DF_CPU=16000000UL -Os
WARNINGS = -Wall -Wextra -Werror
OPTIBOOT ?= /usr/share/arduino/hardware/arduino/avr/bootloaders/optiboot

.PHONY: all harness clean
.SECONDARY:
all: $(BUILD)/sampler.hex
harness: all $(BUILD)/sampler.bin $(BUILD)/optiboot.bin $(BUILD)/chip

$(BUILD)/sampler.elf: sampler.c | $(BUILD)
	avr-gcc $(AVR_FLAGS) -std=gnu11 $(WARNINGS) -o $@ $<

# Debian's ready-made Optiboot overflows its 512-byte slot. Without the LED flashes it fits.
$(BUILD)/optiboot.elf: $(OPTIBOOT)/optiboot.c | $(BUILD)
	avr-gcc $(AVR_FLAGS) -w -fno-inline-small-functions -fno-split-wide-types \
	    -DLED_START_FLASHES=0 -DBAUD_RATE=115200 -nostartfiles -nostdlib -Wl,--relax,--gc-sections \
	    -Wl,--section-start=.text=0x7e00,--section-start=.version=0x7ffe -o $@ $<

$(BUILD)/chip: harness/chip.c | $(BUILD)
	$(CC) -O2 $(WARNINGS) -o $@ $< $$(pkg-config --cflags --libs simavr)

$(BUILD)/%.hex: $(BUILD)/%.elf
	avr-objcopy -j .text -j .data -O ihex $< $@

$(BUILD)/%.bin: $(BUILD)/%.elf
	avr-objcopy -j .text -j .data -O binary $< $@

$(BUILD):
	mkdir -p $@

clean:
	rm -rf $(BUILD)
