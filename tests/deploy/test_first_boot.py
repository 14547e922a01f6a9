"""A written image's first boot and offline install, in a throw-away copy of this Debian system.

The copy is an overlay in private mount and network namespaces, so this needs root. Nothing in it
reaches the real system or a network. Raspberry Pi OS's own two set-up programs are stand-ins.
"""

import re

import pytest

from support.flash import FLASH, mock, succeed

pytestmark = [pytest.mark.system, pytest.mark.timeout(900)]

ENTER = """
mount -t tmpfs scratch "$1"
mkdir "$1"/{upper,work,root}
mount -t overlay scratch -o "lowerdir=/,upperdir=$1/upper,workdir=$1/work" "$1/root"
root=$1/root
rm -rf "$root"/{run,dev}/* "$root/boot/firmware"
mknod -m 666 "$root/dev/null" c 1 3
mknod -m 666 "$root/dev/urandom" c 1 9
ln -s /proc/self/fd "$root/dev/fd"
mount -t proc proc "$root/proc"
cp -r "$2" "$root/boot/firmware"
cp -r "$3"/* "$root/"
exec chroot "$root" bash -es
"""
BOOT = """
exec 3>&1 >&2
mkdir -p /etc/ssh/sshd_config.d
dpkg --purge --force-depends avrdude libportaudio2 </dev/null
bash /boot/firmware/radarhar/first-boot.sh </dev/null || { cat /boot/firmware/*.log; exit 1; }
bash /var/lib/radarhar-setup/install.sh </dev/null
exec >&3
cat /etc/hostname /boot/firmware/cmdline.txt /country /etc/radarhar/broker-viewer.password
cat /etc/NetworkManager/system-connections/radarhar.nmconnection /home/crew/.ssh/authorized_keys
echo boot: $(ls /boot/firmware)
stat -c '%n %a %U' /etc/NetworkManager/system-connections/* /etc/mosquitto/radarhar.passwd
ls /etc/systemd/system/multi-user.target.wants
dpkg-query -W -f '${Package} ${db:Status-Status}\\n' avrdude libportaudio2 dnsmasq-base
setpriv --reuid radarhar --regid radarhar --init-groups /usr/local/bin/radarhar doctor --self-test
"""


def test_a_hotspot_image_installs_itself_with_no_network(
    bundle, os_image, boot_files, ssh_key, tmp_path
):
    written = succeed(
        *(FLASH, "image", "--from", os_image(boot_mb=200), "--to", tmp_path / "out.img", "--yes"),
        *("--hostname", "tent-4", "--user", "crew", "--ssh-key", ssh_key),
        *("--hotspot", "--country", "uk", "--bundle", bundle),
    )
    _, wifi, viewer = re.findall(r": (\w{20})\n", written)
    extras = tmp_path / "extras"
    mock(extras / "usr/lib/userconf-pi/userconf", 'useradd -m -p "$2" "$1"')
    mock(extras / "usr/bin/raspi-config", 'echo "$*" >/country')
    (extras / "etc/systemd/system").mkdir(parents=True)
    (extras / "etc/systemd/system/ssh.service").write_text(
        "[Install]\nWantedBy=multi-user.target\n"
    )
    (tmp_path / "scratch").mkdir()
    lines = succeed(
        *("unshare", "--mount", "--net", "--uts", "--pid", "--fork", "--kill-child"),
        *(
            "bash",
            "-euc",
            ENTER,
            "-",
            tmp_path / "scratch",
            boot_files(tmp_path / "out.img"),
            extras,
        ),
        stdin=BOOT,
    ).splitlines()
    assert {
        "tent-4",
        "console=tty1 root=PARTUUID=0a1b2c3d-02 rootwait quiet resize",
        "nonint do_wifi_country GB",
        viewer,
        f"psk={wifi}",
        "mode=ap",
        "method=shared",
        ssh_key.read_text().strip(),
        "boot: cmdline.txt issue.txt radarhar-first-boot.log",
        "/etc/NetworkManager/system-connections/radarhar.nmconnection 600 root",
        "/etc/mosquitto/radarhar.passwd 600 mosquitto",
        "radarhar.service",
        "radarhar-setup.service",
        "ssh.service",
        "avrdude installed",
        "libportaudio2 installed",
        "dnsmasq-base installed",
    } <= set(lines)
    assert "doppler.tflite runs" in lines[-1]
