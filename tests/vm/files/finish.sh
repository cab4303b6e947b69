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

# Under emulation, each of these costs seconds at every boot or login.
systemctl --quiet mask {apt-daily,apt-daily-upgrade,dpkg-db-backup,fstrim}.timer {,serial-}getty@.service \
  systemd-{networkd-wait-online,network-generator,journal-catalog-update,logind,sysusers,pstore,hwdb-update} \
  ldconfig nfs-blkmap getty-static modprobe@.service {dev-hugepages,dev-mqueue,sys-kernel-{debug,tracing,config}}.mount
rm /usr/lib/systemd/system-generators/systemd-{ssh,getty,gpt-auto,sysv}-generator
sed -i '/pam_systemd\|pam_motd/d' /etc/pam.d/*

install -m 644 condor.conf /etc/condor/config.d/50-guest.conf
install -d -o condor -g condor /var/spool/condor /var/lib/condor/execute
useradd --create-home alice
install job.sh load /home/alice
install run-job.sh /usr/local/bin/run-job
install ship-module.sh /usr/local/bin/ship-module

mkdir /shared
install -D -t /srv/runtimes/R2025b load libanswer.so.1
ln -s libanswer.so.1 /srv/runtimes/R2025b/libanswer.so

sed -i 's/^SELINUX=.*/SELINUX=enforcing/' /etc/selinux/config
rm -f /.autorelabel
# Without the modules of some 300 programs that are not here, the policy builds several times faster.
for module in /var/lib/selinux/default/active/modules/100/*; do
  case ${module##*/} in
    base | apt | clock | condor | cron | firewalld | getty | hostname | iptables | kerberos | mta | netutils) ;;
    policykit | rpc | rpcbind | shutdown | ssh | staff | su | sudo | unconfined | unprivuser | xdg | xserver) ;;
    *) rm -r "$module" ;;
  esac
done
semodule --noreload --enable condor --install any_job.cil
setfiles -F -e /proc -c /etc/selinux/default/policy/policy.* /etc/selinux/default/contexts/files/file_contexts /
