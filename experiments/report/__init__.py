"""Turns saved results into each study's figures and tables, and into one self-contained page."""

from experiments.report.page import Section, draw_section, finished_studies, write_report

__all__ = ["Section", "draw_section", "finished_studies", "write_report"]
