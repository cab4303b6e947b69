function misbehave(how)
    % Write a result, and then go wrong in the way that is named.
    answer = 42;
    save('result.mat', 'answer');
    switch how
        case 'exit3'
            fprintf(2, 'giving up\n');
            exit(3);
        case 'exit0'
            exit(0);
        case 'killed'
            kill(getpid(), 9);
        case 'slow'
            pause(600);
        case 'text'
            save('-text', 'result.mat', 'answer');
        case 'misnamed'
            movefile('result.mat', 'results.mat');
        case 'clears'
            clear all;
            fclose('all');
            cd('..');
            error('misbehave:late', '%s', ['zażółć {{ 6 * 7 }} 100%s <b>' char(27) '[2J']);
        case 'keyboard'
            keyboard;
        case 'folder'
            mkdir('more');
            fclose(fopen('more/empty.mat', 'w'));
        case 'undefined'
            no_such_function(1);
    end
end
