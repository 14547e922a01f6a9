#!/bin/bash
# Runs once, from the boot partition of a card written by tools/flash.sh image, before the network
# is up. It sets up the login and Wi-Fi, and leaves the install to radarhar-setup.service.
set -euo pipefail
boot=/boot/firmware
here=$boot/radarhar
setup=/var/lib/radarhar-setup
exec >>"$boot/radarhar-first-boot.log" 2>&1
# After a power cut this runs again. After an error it must not, or the Pi would never come up.
trap 'sed -i -E "s/ systemd\.(run|unit)[^ ]*//g" "$boot/cmdline.txt"; sync' EXIT

name=$(cat "$here/hostname")
echo "$name" >/etc/hostname
sed -i '/^127\.0\.1\.1[[:space:]]/d' /etc/hosts
printf '127.0.1.1\t%s\n' "$name" >>/etc/hosts
[ ! -d /etc/cloud ] || touch /etc/cloud/cloud-init.disabled # it would set the name again

IFS=: read -r user hash <"$here/login"
/usr/lib/userconf-pi/userconf "$user" "$hash"
install -d -m 700 -o "$user" -g "$user" "/home/$user/.ssh"
install -m 600 -o "$user" -g "$user" "$here/authorized_keys" "/home/$user/.ssh/"
printf 'PasswordAuthentication no\nKbdInteractiveAuthentication no\n' \
    >/etc/ssh/sshd_config.d/10-radarhar.conf
ssh-keygen -A
systemctl enable ssh

if [ -f "$here/wifi.nmconnection" ]; then
    install -D -m 600 "$here/wifi.nmconnection" \
        /etc/NetworkManager/system-connections/radarhar.nmconnection
    # The radio stays blocked until it has a country. A Pi with no radio still gets its install.
    raspi-config nonint do_wifi_country "$(cat "$here/country")" || echo "Wi-Fi is not available."
fi

install -d -m 700 "$setup"
tar -xf "$here/kit.tar" -C "$setup" --no-same-owner
install -m 644 "$setup/deploy/radarhar-setup.service" /etc/systemd/system/
systemctl enable radarhar-setup.service
sync

# Anyone can read the boot partition, so the passwords do not stay there.
find "$here" -type f ! -name first-boot.sh -exec shred -n 0 -z -u {} +
rm -r "$here"
echo "Done. After this restart, radarhar-setup.service installs radarhar."
