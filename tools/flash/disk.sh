# shellcheck shell=bash
# The card or file that an image goes to: what must never be written, and the writing.

disk_fact() { lsblk --nodeps --noheadings --bytes --output "$1" -- "$2" | xargs; }

refuse_unsafe_disk() {
    local disk=$1 mounts
    [ "$(disk_fact TYPE "$disk")" = disk ] ||
        die "$disk is not a whole disk. Give the card itself, such as /dev/sdb and not /dev/sdb1"
    mounts=$(lsblk --raw --noheadings --output MOUNTPOINT -- "$disk" | xargs) ||
        die "cannot tell whether $disk is mounted"
    [[ ! " $mounts " =~ \ (/|/boot[^\ ]*|/usr|/var|/home|\[SWAP\])\  ]] ||
        die "$disk is a system disk: it holds $mounts"
    [ -z "$mounts" ] || die "$disk is mounted at $mounts. If it is the card, unmount it first"
    [[ $(lsblk --raw --noheadings --output TYPE -- "$disk" | xargs) =~ ^disk(\ part)*$ &&
        ! $(lsblk --raw --noheadings --output FSTYPE -- "$disk") =~ _member ]] ||
        die "$disk is part of a RAID, LVM, ZFS or encrypted volume"
    # A built-in card reader calls neither itself nor its card removable.
    [[ $(disk_fact RM,HOTPLUG "$disk") = *1* ||
        $(cat "/sys/block/${disk##*/}/device/type" 2>/dev/null) = SD ]] ||
        die "$disk is not removable, so it may be a system disk"
    [ "$(disk_fact RO "$disk")" = 0 ] || die "$disk is read-only. Is the card's switch on Lock?"
}

refuse_unsafe_target() {
    local target=$1
    if [ -b "$target" ]; then
        refuse_unsafe_disk "$target"
    elif [[ -e $target && ! -f $target ]] || [[ $target = /dev/* && $target != /dev/shm/* ]]; then
        die "$target is neither a card nor an image file"
    elif [ ! -w "$(dirname -- "$target")" ]; then
        die "cannot write in $(dirname -- "$target")"
    elif grep -qsxF -- "$target" /sys/block/loop*/loop/backing_file; then
        die "$target is attached to a loop device, so it may be mounted"
    fi
}

describe_target() {
    if [ -b "$1" ]; then
        say "the disk $1. ALL ON IT WILL BE ERASED:"
        lsblk --output NAME,SIZE,VENDOR,MODEL,FSTYPE,LABEL -- "$1"
    elif [ -e "$1" ]; then
        say "the file $1 ($(du -h --apparent-size -- "$1" | cut -f 1)). IT WILL BE REPLACED."
    else
        say "the new file $1"
    fi
}

write_card() {
    local image=$1 card=$2 size
    size=$(stat -c %s "$image")
    refuse_unsafe_disk "$card" # a desktop may have mounted it since
    [ "$(disk_fact SIZE "$card")" -ge "$size" ] || die "$card is smaller than the image"
    dd if="$image" of="$card" bs=4M conv=fsync,nocreat,notrunc status=progress ||
        die "could not write $card"
    say "Reading it back ..."
    dd if="$card" iflag=nocache count=0 status=none # or the comparison would be with the cache
    cmp --silent --bytes "$size" "$image" "$card" || die "$card reads back wrong. Try another card"
}
