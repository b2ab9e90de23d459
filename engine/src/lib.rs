//! Statecharts for game bots.
