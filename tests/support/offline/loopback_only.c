/* Keeps any dynamically linked program on Linux to loopback: Node, Chromium, nginx. Loaded with LD_PRELOAD. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <string.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int is_elsewhere(const struct sockaddr *address) {
    if (address && address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 != 127;
    if (address && address->sa_family == AF_INET6) {
        const struct in6_addr *ip = &((const struct sockaddr_in6 *)address)->sin6_addr;
        return !IN6_IS_ADDR_LOOPBACK(ip) && !(IN6_IS_ADDR_V4MAPPED(ip) && ip->s6_addr[12] == 127);
    }
    return 0;
}

int connect(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    if (is_elsewhere(address.__sockaddr__)) {
        errno = ECONNREFUSED;
        return -1;
    }
    return REAL(connect)(socket, address, size);
}

/* The C library's resolver does not come through the `connect` above. An address needs no resolver. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    struct in6_addr ip;
    if (name && strcmp(name, "localhost") && inet_pton(AF_INET, name, &ip) < 1 && inet_pton(AF_INET6, name, &ip) < 1)
        return EAI_NONAME;
    return REAL(getaddrinfo)(name, service, hints, found);
}
