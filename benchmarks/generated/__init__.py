"""Seeded sites and data. Each generator knows the true answers, because it wrote them into the pages."""
