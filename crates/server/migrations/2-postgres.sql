-- The planner's statistics hold samples of a column's values, which erasing would not reach.
ALTER TABLE pages ALTER events SET STATISTICS 0;
ALTER TABLE models ALTER file SET STATISTICS 0, ALTER participants SET STATISTICS 0;
ALTER TABLE links ALTER name SET STATISTICS 0, ALTER person SET STATISTICS 0;
ALTER TABLE files ALTER hash SET STATISTICS 0, ALTER person SET STATISTICS 0;
ALTER TABLE places ALTER person SET STATISTICS 0;
ALTER TABLE studies ALTER name SET STATISTICS 0;
