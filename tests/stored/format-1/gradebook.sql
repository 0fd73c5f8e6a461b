BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('633a5850d2a140b9bc70c65f81650b50','01_entropy',NULL,'marking');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('25bba48e167f4924b2dfa4019c290bda','surprise_by_hand','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('ed2b2a15193b41ecbebd1f051af31307','surprise_by_hand_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('f630ae4042684219bf38187a4ad3532e','information_content','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('37dc529804684946a2f96d699daa24d4','information_content_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('f2d201e7ec7d4ec7a883e92ad0ac3e51','coin_entropies','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('98477f902599485e93ebd2948f1efe0c','coin_entropies_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('e0c26ff9ded74a199bfe3c29c7bd0d4f','entropy','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('2473bf901b65408bbd2df3e0f26f132c','entropy_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('b012b780571541e8ae0fd51a065c5fff','plot_coin_entropy','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('d779208085d448a8a55730187e969d17','plot_coin_entropy_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('6bf02788173440d8ac4e169cc03b1e22','loaded_die','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('817bd9f1d75b4efcbd0ddca21169c198','loaded_die_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('73c475004a4149a797acf44b177aa17f','label_entropy','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('85a5a600c77d4557b1617577e945e851','label_entropy_answer','a3386788663d49918c93467df18890bf','SolutionCell');
INSERT INTO "base_cell" VALUES('6964943502b84cf786586a5cc2e82b0d','entropy_written','a3386788663d49918c93467df18890bf','GradeCell');
INSERT INTO "base_cell" VALUES('bb3b2e763d584fcfae83c52db84908a3','entropy_written','a3386788663d49918c93467df18890bf','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('d409c7f9c597427980ea98ba74fe80e0','34f0ee154748436aa59c8e5fc58ca0dc','ed2b2a15193b41ecbebd1f051af31307',NULL,NULL);
INSERT INTO "comment" VALUES('7d6fb6ede87742f0a282571d857145f4','34f0ee154748436aa59c8e5fc58ca0dc','37dc529804684946a2f96d699daa24d4',NULL,NULL);
INSERT INTO "comment" VALUES('0d3ab8a595404fff9f660780d61711fb','34f0ee154748436aa59c8e5fc58ca0dc','98477f902599485e93ebd2948f1efe0c',NULL,NULL);
INSERT INTO "comment" VALUES('9535d20978c540838eeb8af995a6b9c5','34f0ee154748436aa59c8e5fc58ca0dc','2473bf901b65408bbd2df3e0f26f132c',NULL,NULL);
INSERT INTO "comment" VALUES('7d5d660f133a4dc3a04131717a746868','34f0ee154748436aa59c8e5fc58ca0dc','d779208085d448a8a55730187e969d17',NULL,NULL);
INSERT INTO "comment" VALUES('e8504a5c29e0418a9d72ebafaababafe','34f0ee154748436aa59c8e5fc58ca0dc','817bd9f1d75b4efcbd0ddca21169c198',NULL,NULL);
INSERT INTO "comment" VALUES('3dfe4b3412de4d5a87d4cd6a9b041e4b','34f0ee154748436aa59c8e5fc58ca0dc','85a5a600c77d4557b1617577e945e851',NULL,NULL);
INSERT INTO "comment" VALUES('930f057008e34e35b82fb15a913425e9','34f0ee154748436aa59c8e5fc58ca0dc','bb3b2e763d584fcfae83c52db84908a3',NULL,'Add an example.');
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('marking');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('f442164481a3415891fa96e10918c0c8','34f0ee154748436aa59c8e5fc58ca0dc','25bba48e167f4924b2dfa4019c290bda',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('5784d10c2d144a1ba22c282eeb2ca264','34f0ee154748436aa59c8e5fc58ca0dc','f630ae4042684219bf38187a4ad3532e',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('ee29c8d47786402a9d6be74283241d5f','34f0ee154748436aa59c8e5fc58ca0dc','f2d201e7ec7d4ec7a883e92ad0ac3e51',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('868faa210dae4166b20cb1053bbbb1af','34f0ee154748436aa59c8e5fc58ca0dc','e0c26ff9ded74a199bfe3c29c7bd0d4f',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('1dd99c38835c44de98f823c2f8c20195','34f0ee154748436aa59c8e5fc58ca0dc','b012b780571541e8ae0fd51a065c5fff',2.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('c36565d1995c4905b5d6c5c9bd494c70','34f0ee154748436aa59c8e5fc58ca0dc','6bf02788173440d8ac4e169cc03b1e22',1.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a78cefb37c3f4804bf171e4b8f85912d','34f0ee154748436aa59c8e5fc58ca0dc','73c475004a4149a797acf44b177aa17f',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('a925b190252e406f91565fe0fb2f394c','34f0ee154748436aa59c8e5fc58ca0dc','6964943502b84cf786586a5cc2e82b0d',NULL,1.5,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('25bba48e167f4924b2dfa4019c290bda',2.0,'code');
INSERT INTO "grade_cells" VALUES('f630ae4042684219bf38187a4ad3532e',2.0,'code');
INSERT INTO "grade_cells" VALUES('f2d201e7ec7d4ec7a883e92ad0ac3e51',3.0,'code');
INSERT INTO "grade_cells" VALUES('e0c26ff9ded74a199bfe3c29c7bd0d4f',4.0,'code');
INSERT INTO "grade_cells" VALUES('b012b780571541e8ae0fd51a065c5fff',2.0,'code');
INSERT INTO "grade_cells" VALUES('6bf02788173440d8ac4e169cc03b1e22',1.0,'code');
INSERT INTO "grade_cells" VALUES('73c475004a4149a797acf44b177aa17f',4.0,'code');
INSERT INTO "grade_cells" VALUES('6964943502b84cf786586a5cc2e82b0d',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('a3386788663d49918c93467df18890bf','01_entropy','633a5850d2a140b9bc70c65f81650b50',NULL);
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('ed2b2a15193b41ecbebd1f051af31307');
INSERT INTO "solution_cells" VALUES('37dc529804684946a2f96d699daa24d4');
INSERT INTO "solution_cells" VALUES('98477f902599485e93ebd2948f1efe0c');
INSERT INTO "solution_cells" VALUES('2473bf901b65408bbd2df3e0f26f132c');
INSERT INTO "solution_cells" VALUES('d779208085d448a8a55730187e969d17');
INSERT INTO "solution_cells" VALUES('817bd9f1d75b4efcbd0ddca21169c198');
INSERT INTO "solution_cells" VALUES('85a5a600c77d4557b1617577e945e851');
INSERT INTO "solution_cells" VALUES('bb3b2e763d584fcfae83c52db84908a3');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('made-up',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('04e1dc82973e4a3298333e07fd2b8224','633a5850d2a140b9bc70c65f81650b50','made-up',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('34f0ee154748436aa59c8e5fc58ca0dc','04e1dc82973e4a3298333e07fd2b8224','a3386788663d49918c93467df18890bf',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
CREATE TABLE treebook_answer (
	grade_id VARCHAR(32) NOT NULL, 
	comment_id VARCHAR(32) NOT NULL, 
	format INTEGER NOT NULL, 
	student TEXT NOT NULL, 
	lesson TEXT NOT NULL, 
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	out_of FLOAT NOT NULL, 
	share FLOAT, 
	changed BOOLEAN NOT NULL, 
	PRIMARY KEY (grade_id)
);
INSERT INTO "treebook_answer" VALUES('f442164481a3415891fa96e10918c0c8','d409c7f9c597427980ea98ba74fe80e0',1,'made-up','01_entropy','surprise_by_hand','1338f8db6d4468ad',2.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('5784d10c2d144a1ba22c282eeb2ca264','7d6fb6ede87742f0a282571d857145f4',1,'made-up','01_entropy','information_content','a90ad8ca44864551',2.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('ee29c8d47786402a9d6be74283241d5f','0d3ab8a595404fff9f660780d61711fb',1,'made-up','01_entropy','coin_entropies','d58578e9b43769df',3.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('868faa210dae4166b20cb1053bbbb1af','9535d20978c540838eeb8af995a6b9c5',1,'made-up','01_entropy','entropy','e1cbea4b969bacf5',4.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('1dd99c38835c44de98f823c2f8c20195','7d5d660f133a4dc3a04131717a746868',1,'made-up','01_entropy','plot_coin_entropy','2285ce6a77ccf109',2.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('c36565d1995c4905b5d6c5c9bd494c70','e8504a5c29e0418a9d72ebafaababafe',1,'made-up','01_entropy','loaded_die','4297468e0c42113a',1.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('a78cefb37c3f4804bf171e4b8f85912d','3dfe4b3412de4d5a87d4cd6a9b041e4b',1,'made-up','01_entropy','label_entropy','8a2725981ccfebb9',4.0,NULL,0);
INSERT INTO "treebook_answer" VALUES('a925b190252e406f91565fe0fb2f394c','930f057008e34e35b82fb15a913425e9',1,'made-up','01_entropy','entropy_written','adf2d139a434c75e',2.0,NULL,0);
COMMIT;
