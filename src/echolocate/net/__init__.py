"""HTTP, URLs, proxies and the address guard."""
