#!/usr/bin/env bash
# Runs in the image's root, and turns the unpacked packages into a host.
set -euo pipefail
umask 022
cd /root/files
mount -t proc proc /proc

echo guest >/etc/hostname
echo '127.0.0.1 localhost guest' >/etc/hosts
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
printf '[Match]\nType=ether\n[Network]\nAddress=10.0.2.15/24\n' >/etc/systemd/network/guest.network
: >/etc/resolv.conf
: >/etc/apt/sources.list
systemctl --quiet enable systemd-networkd
systemctl --quiet disable nfs-server firewalld ufw
systemctl --quiet mask apt-daily.timer apt-daily-upgrade.timer systemd-networkd-wait-online

install -m 644 condor.conf /etc/condor/config.d/50-guest.conf
install -d -o condor -g condor /var/spool/condor /var/lib/condor/execute
useradd --create-home alice
install job.sh load /home/alice
install run-job.sh /usr/local/bin/run-job
install ship-module.sh /usr/local/bin/ship-module

install -D -t /srv/runtimes/R2025b load libanswer.so.1
ln -s libanswer.so.1 /srv/runtimes/R2025b/libanswer.so

sed -i 's/^SELINUX=.*/SELINUX=enforcing/' /etc/selinux/config
rm -f /.autorelabel
semodule --noreload --enable condor --install guest.cil
setfiles -F -e /proc -c /etc/selinux/default/policy/policy.* /etc/selinux/default/contexts/files/file_contexts /
