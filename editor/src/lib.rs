//! A visual editor for botchart machines.
